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
  - matplotlib-base
  - numba
  - numpy
  - scikit-image
  - scipy
  - tqdm
  - pip
  - pip:
      - -e .[test]
