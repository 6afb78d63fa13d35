/**
 * Shows what a running job is doing, for {@code muster status}, {@code --timeout} and {@code
 * --trace}. Read {@link JobStatus} first. The status command finds a launcher through its {@link
 * JobFile}, and asks at its {@link StatusPort}.
 *
 * <p>The launcher answers each status request on that connection's thread. The threads that hear
 * the agents write the {@link TraceFile}.
 */
package io.muster.bootstrap.status;
