# shellcheck shell=bash
# Sourced by .ci/run: the Python module, as pip installs it, beside a PyTorch for CPUs.
: "${root:?}" "${venv:?}" "${scratch:?}"

# It is kept between runs. Its Python is the venv's version, so that it takes the same wheel.
torch_env=$root/build-torch

install_torch() {
  local version
  version=$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_python_version())')
  [[ -x $torch_env/bin/pytest ]] || micromamba create --yes --quiet --prefix "$torch_env" \
    --channel conda-forge "python=$version" 'pytorch=2.13=cpu_generic*' numpy pip pytest
}

stage_python() {
  install_torch
  rm -rf build-wheel
  "$venv/bin/pip" wheel --config-settings build-dir=build-wheel --wheel-dir "$scratch/wheel" .
  local python
  for python in "$venv/bin/python" "$torch_env/bin/python"; do
    "$python" -m pip install --quiet --force-reinstall "$scratch"/wheel/*.whl
  done
  # The reports need the venv's packages. The other tests would skip if PyTorch failed to load.
  "$venv/bin/pytest" -q tests/python/test_report.py
  "$torch_env/bin/python" -c 'import torch'
  "$torch_env/bin/pytest" -q --ignore tests/python/test_report.py
}
