/**
 * The launcher's side of {@code --profile}: it gathers the JVMs' figures, and writes them as text,
 * JSON or a page. Read {@link io.muster.bootstrap.profile.JobProfile} first. The threads that hear
 * the agents deliver the figures. The launcher's main thread writes the report, or after a signal,
 * the thread that stops the job.
 */
package io.muster.bootstrap.profile;
