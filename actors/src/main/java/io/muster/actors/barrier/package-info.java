/**
 * Hosts the reduction barriers that this JVM owns, with one actor for each. Read {@link
 * BarrierOwners} first; the protocol itself is in the runtime's package {@code barrier}.
 *
 * <p>A barrier's actor runs the user's reducer, so it runs on the user threads and never on Pekko's
 * own. A rank's thread that is waiting for the barrier may run the actor itself.
 */
package io.muster.actors.barrier;
