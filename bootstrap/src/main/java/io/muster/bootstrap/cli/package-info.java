/**
 * The {@code muster} command: parses the command line, and runs a subcommand. Read {@link Main}
 * first. An option for jobs is declared in {@link JobOptions}, which passes it to the launcher in a
 * {@code JobSpec}. If the ranks' JVMs need the option, {@code launcher.StartupMessages} copies it
 * into {@code ToJvm.Startup}, and if an agent needs it, into {@code ToAgent.Startup}. An option
 * that only chooses a setting goes into {@code JobOptions.overrides} instead, and every JVM is
 * given those settings.
 *
 * <p>Everything runs on the main thread, except the shutdown hook in {@link Invocation}, which ends
 * the job on a signal.
 */
package io.muster.bootstrap.cli;
