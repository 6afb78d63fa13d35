/**
 * The {@code muster} command: parses the command line, and runs a subcommand. Read {@link Main}
 * first. An option for jobs is declared in {@link JobOptions}, which passes it to the launcher in a
 * {@code JobSpec}.
 *
 * <p>Everything runs on the main thread, except the shutdown hook in {@link Invocation}, which ends
 * the job on a signal.
 */
package io.muster.bootstrap.cli;
