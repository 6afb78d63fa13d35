/**
 * Parses the command lines of the examples and the benchmark. Read {@link Arguments} first.
 *
 * <p>Each JVM's main thread parses the arguments before the job starts. The ranks' threads then use
 * {@link Kills} to die where {@code --kill} asks.
 */
package io.muster.examples.cli;
