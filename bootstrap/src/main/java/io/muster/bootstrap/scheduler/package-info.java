/**
 * Reads the environment variables of Slurm, {@code mpirun} and other schedulers. Read {@link
 * Schedulers} first, which finds this process's place in a job that a scheduler has started. {@link
 * Allocation} finds the hosts that the launcher may use.
 *
 * <p>The package starts no thread. It runs on the thread that starts the job.
 */
package io.muster.bootstrap.scheduler;
