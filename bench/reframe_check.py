"""A ReFrame test that checks each node of a job, and fails if `restride-bench fleet` names any.

    reframe -c reframe_check.py -r --flex-alloc-nodes=idle -S check_options=--gpus=4

It needs restride-bench on the PATH, or `-S executable=PATH`, and no MPI.
"""

import shlex

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import performance_function, run_before, sanity_function, variable
from reframe.utility import typecheck

VERDICT = r"^(?:PASS|FAIL): (?P<bad>\d+) bad of (?P<nodes>\d+) node"


@rfm.simple_test
class RestrideFleet(rfm.RunOnlyRegressionTest):
    descr = "Memory bandwidth and correctness of each node, against the others"
    valid_systems = ["*"]  # noqa: RUF012
    valid_prog_environs = ["*"]  # noqa: RUF012
    executable = "restride-bench"
    num_tasks = 0  # As many nodes as the scheduler offers.
    num_tasks_per_node = 1
    exclusive_access = True
    time_limit = "10m"

    check_options = variable(typecheck.List[str], value=[])
    fleet_options = variable(typecheck.List[str], value=[])

    @run_before("run")
    def compose(self) -> None:
        check = ["check", "--brief", "--timeout", "120", "--json", "results/%h.json"]
        fleet = [self.executable, "fleet", "results", "--json", "fleet.json"]
        self.prerun_cmds = ["mkdir results"]
        self.executable_opts = [shlex.join([*check, *self.check_options])]
        self.postrun_cmds = [shlex.join([*fleet, *self.fleet_options])]
        if self.current_partition.launcher_type.registered_name == "srun":
            self.job.launcher.options += ["--kill-on-bad-exit=0", "--wait=0"]

    @sanity_function
    def all_nodes_are_good(self) -> object:
        bad = sn.extractall(
            r"^\S+ +(?:wrong|failed|short|missing|unreadable|slow)  .*", self.stdout
        )
        nodes = sn.extractsingle(VERDICT, self.stdout, "nodes", int)
        return sn.all(
            [
                sn.assert_eq(bad, [], "bad nodes: {0}"),
                sn.assert_eq(nodes, self.job.num_tasks, "{0} of {1} nodes left results"),
            ]
        )

    @performance_function("nodes")
    def nodes_checked(self) -> object:
        return sn.extractsingle(VERDICT, self.stdout, "nodes", int)
