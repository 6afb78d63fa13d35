/**
 * Checkpoints in a folder: the names and the format of their files, the order of writes and syncs,
 * and which checkpoint a restarted job resumes from. The package {@code resilient} decides when to
 * take one. Read {@link CheckpointFolder} first, and then {@link Commit}.
 *
 * <p>A rank's program thread reads checkpoints, and a background thread writes them. Both block on
 * the disk, through {@link Storage}, so neither holds a lock of the runtime.
 */
package io.muster.runtime.checkpoint;
