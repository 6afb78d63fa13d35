/**
 * Brings JVMs into a job when there is no launcher. For a job of a fixed size, read {@link
 * RendezvousClient} first: the JVMs meet at JVM 0. For an elastic job, read {@link Discovery}
 * first: a JVM finds the job through its seeds. A JVM that is restarted into either kind joins
 * through {@link ElasticJoin}.
 *
 * <p>The thread that calls {@code Muster.run} or {@code start} does the joining. Each incoming
 * connection is served on a thread of its own. Afterwards a background thread may keep calling the
 * seeds or JVM 0's address, so that a restarted JVM hears of the job.
 */
package io.muster.bootstrap.rendezvous;
