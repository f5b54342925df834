# `spack -e . install` builds this checkout and links the result into .spack-env/view.
spack:
  specs:
    - "restride +cuda ^kokkos@4.7.01:"
  packages:
    restride:
      # The GPU's compute capability: 80 for an A100, 90 for an H100 or H200, 100 for a B200.
      require: cuda_arch=90
  repos:
    restride: spack_repo/restride
  develop:
    restride:
      spec: restride@=main
      path: .
  concretizer:
    unify: true
  view: true
