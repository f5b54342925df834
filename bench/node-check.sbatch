#!/bin/bash
# Checks each node of the job, and names the bad ones. It needs restride-bench on the PATH, but no
# MPI. Arguments go to `restride-bench check`:
#
#   sbatch --nodes=16 --gpus-per-node=4 node-check.sbatch --gpus 4
#   sbatch --nodes=16 --gpus-per-node=4 --time=15 node-check.sbatch --level deep --duration 300
#
# It leaves each node's results in restride-check-JOB/, and the bad nodes' names in bad-nodes there.
#SBATCH --job-name=restride-check
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --no-kill
#SBATCH --time=10
#SBATCH --signal=B:USR1@60
set -u

results=restride-check-$SLURM_JOB_ID
mkdir "$results" || exit 2

# One node's failure must not end the others' checks. Slurm's name for a node need not be its host's.
# shellcheck disable=SC2016 # Each node's own shell expands these.
srun --kill-on-bad-exit=0 --wait=0 --no-kill --cpu-bind=none --label \
  sh -c 'exec restride-bench check --node "$SLURMD_NODENAME" "$@"' sh \
  --brief --timeout 120 --json "$results/%h.json" "$@" &

# A node that is stuck for good never ends its task. The signal ends the wait before time is up.
trap : USR1
wait

restride-bench fleet "$results" --expect "$SLURM_JOB_NODELIST" --hostlist >"$results/bad-nodes"
