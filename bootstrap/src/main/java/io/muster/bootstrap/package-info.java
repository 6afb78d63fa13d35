/**
 * Where a program starts. Read {@link io.muster.bootstrap.Muster} first: it makes this JVM part of
 * a job, however the JVM was started. The subpackages are internal.
 *
 * <p>The thread that calls it joins the job, and waits there. Each rank's program runs on another
 * thread, which Muster provides.
 */
package io.muster.bootstrap;
