/**
 * Files. Most of the package implements {@code SharedFiles}, with which the ranks write or read one
 * array together, or share out the lines of a text. Read {@link FileCall} first, and then {@link
 * ArrayWriter}. {@link UnnamedFiles} is separate: it makes the memory that windows share between
 * JVMs.
 *
 * <p>A call on a shared file runs on the caller's thread, blocks on the disk without a lock of the
 * runtime, and uses the communicator's public calls. A worker syncs a large file in the background.
 */
package io.muster.runtime.file;
