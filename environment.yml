# From the repository's root: conda env create -f environment.yml
name: segtools
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - anywidget
  - ipywidgets
  - jupyterlab
  - numba
  - numpy
  - scipy
  - tqdm
  - pip
  # matplotlib and scikit-image come through pip, as conda-forge's Pillow cannot read AVIF.
  - pip:
      - -e .[test]
