/**
 * Muster's public API. A program starts from {@code io.muster.bootstrap.Muster}, gets a {@link
 * io.muster.Rank}, and talks to the other ranks through a {@link io.muster.Communicator}. Every
 * other package is internal.
 *
 * <p>A call is <em>local</em> when no other rank has to make a matching one, and
 * <em>collective</em> when every member of the communicator must make it, in the same order.
 *
 * <p>Any call throws {@link java.lang.IllegalArgumentException} for a wrong argument and {@link
 * java.lang.IllegalStateException} for a closed handle. Any call that waits throws {@link
 * io.muster.WaitInterruptedException} when its thread is interrupted, and {@link
 * io.muster.DeadlockException} when nothing could ever end the wait.
 */
package io.muster;
