/**
 * Muster's public API. A program starts from {@code io.muster.bootstrap.Muster}, gets a {@link
 * io.muster.Rank}, and talks to the other ranks through a {@link io.muster.Communicator}. The
 * packages under {@code io.muster.runtime} are internal.
 *
 * <p>Read {@link io.muster.Communicator} first. A call runs on the thread that makes it. Muster
 * gives each rank's program a thread of its own, and runs tasks and callbacks on background
 * workers.
 *
 * <p>A call is <em>collective</em> when every member of the communicator must make it, in the same
 * order. It is <em>point-to-point</em> when it pairs with a call on one peer, <em>one-sided</em>
 * when it acts on another rank that calls nothing, and <em>local</em> when no other rank has to
 * make a matching call. A buffer is <em>free</em> when Muster will neither read nor write it again.
 *
 * <p>A method lists the exceptions of its own, and its type those that its methods share. Beyond
 * these, a call throws {@link java.lang.IllegalArgumentException} for a wrong argument (for a null,
 * that or {@link java.lang.NullPointerException}), and {@link java.lang.IllegalStateException} for
 * a closed handle or when {@code muster.max-pending} operations of its kind are pending. A call
 * that waits throws {@link io.muster.WaitInterruptedException} when its thread is interrupted, and
 * {@link io.muster.DeadlockException} when nothing could ever end the wait.
 *
 * <p>An object <em>can travel</em> unless it holds something that belongs to its JVM or its rank,
 * such as a thread, a stream, a socket or a communicator, or a lambda that is not serializable. It
 * arrives as a copy, in which shared references are still shared. What cannot be copied faithfully
 * is refused at the sender with an {@link IllegalArgumentException}.
 */
package io.muster;
