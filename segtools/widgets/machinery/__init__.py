"""What makes an explorer run. Writing one takes only the modules in the folder above."""
