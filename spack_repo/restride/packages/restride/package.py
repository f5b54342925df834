# Recipes take their whole vocabulary from one star import.
# flake8: noqa: F403, F405
from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.rocm import ROCmPackage

from spack.package import *


class Restride(CMakePackage, CudaPackage, ROCmPackage):
    """N-D copies, batches and MPI exchanges at memory speed, on Kokkos, with a benchmark that
    checks cluster nodes."""

    # The source is the clone that holds this recipe.
    git = Path(__file__).resolve().parents[4].as_uri()

    test_requires_compiler = True

    version("main", branch="main", preferred=True)
    version("0.2.0", commit="8ea545cfeff115a0ea90b803a96b7b05d1ebf2d4")
    version("0.1.0", commit="3a22afc20f02a8f5a0d34aaccf9e00fe57ee6176")

    variant("openmp", default=True, description="Run on all CPU cores")
    variant("sycl", default=False, description="Run on a SYCL device")
    variant("bench", default=True, description="Build restride-bench")
    variant(
        "mpi", default=False, description="Build exchanges, and run the benchmark on many ranks"
    )
    variant("fortran", default=False, description="Build the Fortran module")
    variant(
        "kokkos_kernels",
        default=True,
        when="+bench",
        description="Compare with Kokkos Kernels, which takes long to build",
    )
    variant("python", default=False, description="Build the Python module")

    for _variant in ("fortran", "rocm", "sycl"):
        conflicts(f"+{_variant}", when="@0.1", msg="this needs restride 0.2 or later")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.23:", type="build")
    conflicts("%cxx=gcc@:10", msg="restride needs C++20")
    conflicts("%fortran=gcc@:11", when="+fortran", msg="gfortran 11 can't hand its arrays to C")
    conflicts("%cxx=llvm@:15", msg="restride needs C++20")

    depends_on("kokkos@4: +pic cxxstd=20")
    depends_on("kokkos+openmp", when="+openmp")
    depends_on("kokkos~openmp+serial", when="~openmp")
    for _device in ("cuda", "rocm", "sycl"):
        depends_on(f"kokkos+{_device}", when=f"+{_device}")
        depends_on(f"kokkos~{_device}", when=f"~{_device}")
    for _one, _other in (("cuda", "rocm"), ("cuda", "sycl"), ("rocm", "sycl")):
        conflicts(f"+{_one}+{_other}", msg="Kokkos has one GPU back end at a time")
    # To depend on a variant, on or off, shuts out the versions of Kokkos that have dropped it.
    for _device in ("hpx", "openmptarget"):
        conflicts(f"^kokkos+{_device}", msg="restride has no kernels for this back end")

    with when("+cuda"):
        conflicts("cuda_arch=none", msg="name the GPU's architecture, such as cuda_arch=90")
        depends_on("cuda@12:")
        # The kernels are tuned with nvcc, so it compiles them whatever the host compiler.
        depends_on("kokkos+wrapper")
        conflicts("^kokkos@:4 ~cuda_lambda", msg="restride launches lambdas")
    for _arch in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos cuda_arch={_arch}", when=f"+cuda cuda_arch={_arch}")

    depends_on("kokkos~cmake_lang", when="+rocm")
    for _target in ROCmPackage.amdgpu_targets:
        depends_on(f"kokkos amdgpu_target={_target}", when=f"+rocm amdgpu_target={_target}")

    with when("+sycl"):
        requires("%cxx=intel-oneapi-compilers", msg="Kokkos's SYCL back end needs icpx")
        depends_on("kokkos %cxx=intel-oneapi-compilers")

    with when("+bench"):
        depends_on("benchmark@1.7.1:")
        depends_on("cli11@2.1:", type="build")
        depends_on("fmt@9:")
        depends_on("nlohmann-json@3.11:", type="build")
        depends_on("python@3.10:", type="test")
    depends_on("kokkos-kernels", when="+kokkos_kernels")
    depends_on("mpi", when="+mpi")
    depends_on("py-mpi4py", when="+mpi+python", type=("run", "test"))
    depends_on("py-pytest", when="+mpi+python", type="test")
    depends_on("googletest@1.12: +gmock", type="test")

    with when("+python"):
        extends("python")
        depends_on("python@3.10:", type=("build", "link", "run"))
        depends_on("py-nanobind@2.5:", type="build")
        depends_on("py-numpy", type=("build", "run"))

    def compiler_args(self) -> list:
        """What any project needs that compiles against this Kokkos."""
        if self.spec.satisfies("+cuda"):
            return [self.define("CUDAToolkit_ROOT", self.spec["cuda"].prefix)]
        if self.spec.satisfies("+rocm"):
            return [self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc)]
        return []

    def cmake_args(self) -> list:
        args = [
            *self.compiler_args(),
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
            self.define("RESTRIDE_BUILD_TESTS", self.run_tests),
            self.define_from_variant("RESTRIDE_BUILD_BENCH", "bench"),
            self.define_from_variant("RESTRIDE_BUILD_PYTHON", "python"),
            self.define_from_variant("RESTRIDE_ENABLE_MPI", "mpi"),
            self.define_from_variant("RESTRIDE_ENABLE_FORTRAN", "fortran"),
            self.define(
                "CMAKE_DISABLE_FIND_PACKAGE_KokkosKernels",
                not self.spec.satisfies("+kokkos_kernels"),
            ),
            # The benchmark would otherwise link whichever FFTW the machine has.
            self.define("FFTW_MPI_LIBRARY", False),
        ]
        if self.spec.satisfies("+python"):
            args.append(self.define("RESTRIDE_INSTALL_PYTHONDIR", python_platlib))
        return args

    def check(self) -> None:
        """Run ctest, less the tests that need gigabytes or an idle GPU."""
        with working_dir(self.build_directory):
            ctest("--output-on-failure", "--no-tests=error", "--label-exclude", "large|bandwidth")

    def test_node(self) -> None:
        """check results and bandwidth on this node"""
        if not self.spec.satisfies("+bench"):
            raise SkipTest("needs +bench")
        Executable(self.prefix.bin.join("restride-bench"))("check")

    def test_examples(self) -> None:
        """build and run the examples against the installed library"""
        tools = self.spec["cmake"].prefix.bin
        examples = self.prefix.share.restride.examples
        args = [self.define("restride_ROOT", self.prefix), *self.compiler_args()]
        # Open MPI's switches for more ranks than cores, and for containers, whose user is root.
        ctest = Executable(tools.ctest)
        ctest.add_default_env("OMPI_MCA_rmaps_base_oversubscribe", "1")
        ctest.add_default_env("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe")
        ctest.add_default_env("OMPI_ALLOW_RUN_AS_ROOT", "1")
        ctest.add_default_env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
        for language, needs in (("", "@0.1:"), ("c", "@0.2:"), ("fortran", "+fortran")):
            if not self.spec.satisfies(needs):
                continue
            build = f"examples-{language}"
            Executable(tools.cmake)("-S", examples.join(language), "-B", build, *args)
            Executable(tools.cmake)("--build", build)
            ctest("--test-dir", build, "--output-on-failure", "--no-tests=error")

    def test_python(self) -> None:
        """permute a NumPy array"""
        if not self.spec.satisfies("+python"):
            raise SkipTest("needs +python")
        self.spec["python"].command(
            "-c",
            "import numpy, restride; a = numpy.arange(6000.0).reshape(60, 100); "
            "assert (restride.permute(a, (1, 0)) == a.T).all()",
        )
