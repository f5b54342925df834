#!/bin/bash
# Accepts or rejects a set of nodes. It needs a restride-bench built with MPI on the PATH:
#
#   sbatch --nodes=16 node-check.sbatch
#
# Set both counts below to the number of GPUs in a node. Each rank then takes its own. Without MPI,
# run `restride-bench check` once on each node with no launcher: it takes all the GPUs.
#SBATCH --job-name=restride-check
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --exclusive
#SBATCH --time=00:05:00

srun --kill-on-bad-exit restride-bench check --timeout 120 --json "check-${SLURM_JOB_ID}.json"
