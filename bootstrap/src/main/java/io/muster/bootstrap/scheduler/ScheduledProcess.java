package io.muster.bootstrap.scheduler;

/**
 * This process's place in a job that a scheduler started. It prints without the secret.
 *
 * @param source who started the process, for messages
 * @param coordinator {@code host:port}, where the JVM with index 0 listens
 */
public record ScheduledProcess(
    String source, String coordinator, int index, int jvms, String secret) {
  @Override
  public String toString() {
    return "JVM %d of %d under %s, coordinator %s".formatted(index, jvms, source, coordinator);
  }
}
