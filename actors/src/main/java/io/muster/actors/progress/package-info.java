/**
 * Holds the locks that guard the runtime's state, and decides how threads poll and wait. Read
 * {@link ProgressEngine} first, which is the JVM's lock. {@link RankDriver} is the lock of one
 * rank, and every wait goes through {@link WaitLoop}.
 *
 * <p>Any thread that calls Muster runs this code, and a thread that waits moves the messages
 * itself. When no thread waits, the {@link ProgressThread} does.
 */
package io.muster.actors.progress;
