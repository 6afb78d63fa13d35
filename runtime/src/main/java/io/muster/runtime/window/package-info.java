/**
 * One-sided access to other ranks' memory. The rank that starts an operation is its
 * <em>origin</em>, and the rank that has the memory is its <em>target</em>. An origin that can
 * reach the memory loads and stores it itself ({@link Attachment}). Any other sends a message
 * ({@link Origin}), which the target applies ({@link Exposure}). Read {@link OpenWindow} first.
 *
 * <p>Loads and stores run on the caller's thread, with no lock of the runtime. Messages are handled
 * by whichever thread holds the lock. Both ways hold the memory's {@link Gate} while they change
 * it.
 */
package io.muster.runtime.window;
