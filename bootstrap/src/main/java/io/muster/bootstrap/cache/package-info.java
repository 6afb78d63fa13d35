/**
 * Keeps the files that make later launches faster: compiled programs, jars made from folders, and
 * the class archive. Read {@link Cache} first, and then {@link ClassArchive}.
 *
 * <p>The launcher's and the agents' threads use it before any rank's JVM starts, and several
 * processes may share it. The {@link TrainingRun} is a JVM of its own.
 */
package io.muster.bootstrap.cache;
