/**
 * The protocols with which the survivors of a death go on. {@link Consensus} lets them agree
 * although more of them may die, {@link Revocation} spreads a revocation, and a {@link Spawner}
 * starts new ranks. Read {@link Consensus} first. {@code communicator.RecoveryCalls} builds {@code
 * agree}, {@code shrink}, {@code spawn} and {@code repair} on it.
 *
 * <p>It runs on whichever thread holds the lock of the communicator or the JVM that uses it.
 */
package io.muster.runtime.recovery;
