# shellcheck shell=bash
# Sourced by .ci/run: the Python module, as pip installs it, beside a PyTorch for CPUs.
: "${root:?}" "${venv:?}" "${scratch:?}"

# It is kept between runs. Its Python is the venv's version, so that it takes the same wheel.
torch_env=$root/build-torch

python_version() { "$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_python_version())'; }

install_torch() {
  [[ -x $torch_env/bin/pytest ]] || micromamba create --yes --quiet --prefix "$torch_env" \
    --channel conda-forge "python=$(python_version)" 'pytorch=2.13=cpu_generic*' numpy pip pytest
}

# Tests a wheel in a root that has nothing but Python, NumPy, pytest and the C library.
test_wheel_alone() {
  local bare=$scratch/bare
  micromamba create --yes --quiet --prefix "$bare/env" --channel conda-forge \
    "python=$(python_version)" numpy pip pytest
  "$bare/env/bin/python" -m pip install --quiet "$1"
  dpkg -L libc6 | grep '/lib.*[.]so[.][0-9]' | xargs cp --parents --target-directory "$bare"
  mkdir "$bare/dev" "$bare/tmp"
  touch "$bare/dev/null"
  cp -r tests/python "$bare/tests"
  as_root chroot --userspec="$(id -u):$(id -g)" "$bare" /env/bin/python -m pytest -q \
    /tests/test_operations.py /tests/test_batch.py /tests/test_take.py
}

stage_python() {
  install_torch
  rm -rf build-wheel
  "$venv/bin/pip" wheel --config-settings build-dir=build-wheel --wheel-dir "$scratch/linked" .
  PATH=$venv/bin:$PATH auditwheel repair --wheel-dir "$scratch/wheel" "$scratch"/linked/*.whl
  test_wheel_alone "$scratch"/wheel/*.whl
  local python
  for python in "$venv/bin/python" "$torch_env/bin/python"; do
    "$python" -m pip install --quiet --force-reinstall "$scratch"/wheel/*.whl
  done
  # The reports need the venv's packages. The other tests would skip if PyTorch failed to load.
  "$venv/bin/pytest" -q tests/python/test_report.py
  "$torch_env/bin/python" -c 'import torch'
  "$torch_env/bin/pytest" -q --ignore tests/python/test_report.py
}
