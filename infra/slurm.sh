#!/bin/bash
# Start Ray on the allocation, and run one seasift command on it:
#   sbatch --nodes=4 infra/slurm.sh run --job infra/jobs/run.toml
# Submit it from a shell that has seasift on PATH. Slurm passes that shell's environment on.
# Jobs of one name take turns: give those for different OUTs their own, with --job-name.
#SBATCH --job-name=seasift
#SBATCH --dependency=singleton
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --gpus-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=08:00:00
#SBATCH --signal=B:TERM@120
set -euo pipefail

RAY_AUTH_TOKEN=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token
export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=nowhere

# This script runs on the allocation's first node.
head=$SLURMD_NODENAME
port=6379
node=(ray start --block --num-cpus="$SLURM_CPUS_PER_TASK" --num-gpus="${SLURM_GPUS_ON_NODE:-0}")
step=(srun --ntasks-per-node=1 --cpus-per-task="$SLURM_CPUS_PER_TASK")

"${step[@]}" --nodes=1 --ntasks=1 --nodelist="$head" \
    "${node[@]}" --head --port="$port" --include-dashboard=false &
tries=0
until ray status --address="$head:$port" >/dev/null 2>&1; do
    if ((++tries == 30)); then
        echo "Ray did not start on $head." >&2
        exit 1
    fi
    sleep 2
done

# The run begins at once, and takes these nodes in as they join.
if ((others = SLURM_JOB_NUM_NODES - 1)); then
    "${step[@]}" --nodes="$others" --ntasks="$others" --exclude="$head" \
        "${node[@]}" --address="$head:$port" &
fi

# In this shell's place, so that it gets the warning of the time limit, and publishes its rows.
# Slurm ends the steps when it exits.
exec seasift "$@" --address="$head:$port"
