package io.muster.bootstrap.scheduler;

import io.muster.JobFailedException;
import io.muster.bootstrap.process.HostMemory;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * This process's place in a job that a scheduler started. It prints without the secret.
 *
 * @param source who started the process, for messages
 * @param coordinator {@code host:port}, where the JVM with index 0 listens
 * @param variables the environment variables that gave its place, as {@code NAME=VALUE}
 * @param onThisHost how many of the job's JVMs this host has, if this is the first of them;
 *     otherwise 0
 */
public record ScheduledProcess(
    String source,
    String coordinator,
    int index,
    int jvms,
    String secret,
    List<String> variables,
    int onThisHost) {
  /**
   * Joins the job by calling {@code meeting}. A failure gains the variables that made this process
   * look like part of a job.
   */
  public <T> T join(Supplier<T> meeting) {
    // A program under a scheduler seldom has a logging back end, and its standard error is kept.
    heapWarning(Runtime.getRuntime().maxMemory(), HostMemory.local().bytes())
        .ifPresent(warning -> System.err.println("muster: " + warning));
    try {
      return meeting.get();
    } catch (JobFailedException e) {
      throw new JobFailedException(
          "%s. It went by %s; to run it alone, set MUSTER_JVMS=1"
              .formatted(e.getMessage(), String.join(", ", variables)),
          e);
    }
  }

  Optional<String> heapWarning(long heapBytes, long memoryBytes) {
    if (onThisHost == 0 || heapBytes <= memoryBytes / onThisHost) {
      return Optional.empty();
    }
    return Optional.of(
        "the heaps here may grow to %s x %s MiB, and the job has %s MiB on this host; give each JVM -Xmx%sm or less"
            .formatted(
                onThisHost,
                heapBytes >> 20,
                memoryBytes >> 20,
                (memoryBytes >> 20) * 7 / 10 / onThisHost));
  }

  @Override
  public String toString() {
    return "JVM %s of %s under %s, coordinator %s".formatted(index, jvms, source, coordinator);
  }
}
