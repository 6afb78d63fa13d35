/**
 * Keeps the files that make later launches faster: compiled programs, jars made from folders, and
 * the class archive. Read {@link Cache} first, and then {@link ClassArchive}.
 *
 * <p>The launcher's and the agents' threads use the cache before any rank's JVM starts, and several
 * processes may share it. The {@link TrainingRun} is a job of its own, in other JVMs.
 */
package io.muster.bootstrap.cache;
