/**
 * Reduction barriers. Every member sends its arrivals to rank 0, which folds them and sends each
 * generation's result back. Read {@link Barriers} first, and then {@link BarrierState}.
 *
 * <p>The members' side runs on whichever thread holds the rank's lock. {@link BarrierState} runs
 * the user's reducer, so it runs without the lock, in the barrier's actor: on a worker, or on a
 * thread that waits for that barrier.
 */
package io.muster.runtime.barrier;
