/**
 * The objects that users hold: the implementations of {@code Rank}, {@code Communicator}, {@code
 * Window} and the other interfaces of {@code io.muster}. A call checks its arguments and encodes
 * its objects, takes the lock, starts an operation of a protocol, and perhaps waits for it. Read
 * {@link Facade} first, and then {@link PointToPointCalls}.
 *
 * <p>It runs on the thread that makes the call: a rank's program, a worker with a task, or a thread
 * of the user's own.
 */
package io.muster.runtime.facade;
