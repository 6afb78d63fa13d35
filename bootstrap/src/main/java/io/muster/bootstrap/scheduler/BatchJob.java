package io.muster.bootstrap.scheduler;

import java.util.Map;

/**
 * Distinguishes a process that a batch scheduler runs, and may warn of a time limit, from a
 * service.
 */
public final class BatchJob {
  private BatchJob() {}

  public static boolean includes(Map<String, String> environment) {
    Variables env = new Variables(environment);
    return Allocation.VARIABLES.stream().anyMatch(env::has)
        || SchedulerEnvironment.detect(env) != null;
  }
}
