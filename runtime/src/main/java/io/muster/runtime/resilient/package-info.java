/**
 * {@code Resilient} loops: the steps, the checkpoints in memory, and the rollback after a death. It
 * also finds out which loop a replacement or a restarted job has called. The files are in the
 * package {@code checkpoint}. Read {@link ResilientLoop} first, and then {@link Checkpoints}.
 *
 * <p>It runs on the thread that calls the loop, and talks to the other ranks through ordinary
 * communicators. A checkpoint may be copied and written by {@link Background} threads while the
 * steps go on.
 */
package io.muster.runtime.resilient;
