/**
 * Gives {@code Resilient} loops what the runtime module may not touch: files, the lock on a
 * checkpoint folder, threads and stop signals. Read {@link ProcessCheckpoints} first.
 *
 * <p>Files are used by the thread that calls, which is a rank's thread or a user thread that writes
 * a checkpoint in the background. A large file is also synced by a thread of its own, and the JDK
 * starts a thread for each signal.
 */
package io.muster.actors.checkpoint;
