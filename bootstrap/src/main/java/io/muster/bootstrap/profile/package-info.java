/**
 * The launcher's side of {@code --profile}: it gathers the JVMs' figures, and writes them as text,
 * JSON or a page. Read {@link io.muster.bootstrap.profile.JobProfile} first. The threads that hear
 * the agents deliver the figures, and the launcher's main thread writes the report.
 */
package io.muster.bootstrap.profile;
