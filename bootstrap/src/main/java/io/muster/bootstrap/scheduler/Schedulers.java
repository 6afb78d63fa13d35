package io.muster.bootstrap.scheduler;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds this process's place in a job from the environment, when no Muster launcher started it. */
public final class Schedulers {
  private static final String COORDINATOR = "MUSTER_COORDINATOR";
  private static final String INDEX = "MUSTER_INDEX";
  private static final String JVMS = "MUSTER_JVMS";
  private static final Pattern ENDPOINT =
      Pattern.compile("(?:\\w[\\w.-]*|\\[[\\w:.%-]+]):(\\d{1,5})");

  /** Derived ports lie below Kubernetes' node ports and the kernel's ephemeral ones. */
  private static final int FIRST_PORT = 20_000;

  private static final int PORTS = 10_000;

  private Schedulers() {}

  /**
   * Returns this process's place in its job, or nothing for a job of one process. May create {@code
   * ~/.muster/secret}.
   *
   * @throws IllegalStateException if a variable is wrong or missing; the message names it
   */
  public static Optional<ScheduledProcess> detect(Map<String, String> environment) {
    Variables env = new Variables(environment);
    SchedulerEnvironment launch = SchedulerEnvironment.detect(env);
    if (launch == null) {
      if (!env.has(COORDINATOR) && !env.has(INDEX) && !env.has(JVMS)) {
        return Optional.empty();
      }
      launch =
          new SchedulerEnvironment("the MUSTER_ variables", null, null, null, null, List.of(), 0);
    }
    Integer jvms = env.has(JVMS) ? env.number(JVMS) : launch.size();
    if (jvms == null || jvms < 1) {
      throw missing(launch, JVMS, "the number of JVMs in the job, or to 1 to run this one alone");
    }
    if (jvms == 1 && !env.has(INDEX)) {
      return Optional.empty();
    }
    Integer index = env.has(INDEX) ? env.number(INDEX) : launch.index();
    if (index == null || index >= jvms) {
      throw missing(
          launch,
          INDEX,
          "this JVM's number, from 0 to %s%s"
              .formatted(
                  jvms - 1,
                  index == null ? "" : " (it is %s), or raise %s".formatted(index, JVMS)));
    }
    if (jvms == 1) {
      return Optional.empty();
    }
    // If MUSTER_JVMS differs from the scheduler's size, the job spans several launches or is part
    // of one, so the launch's id does not identify it.
    String jobId = jvms.equals(launch.size()) ? launch.jobId() : null;
    String coordinator = coordinator(env, launch, jobId);
    String secret = JobSecret.given(env);
    if (secret == null) {
      if (jobId == null) {
        throw missing(
            launch,
            JobSecret.FILE,
            "a file of 32 or more random characters, or "
                + JobSecret.TEXT
                + " to the characters, the same in every JVM");
      }
      secret = JobSecret.derive(env, launch.source() + " " + jobId);
    }
    List<String> variables =
        Stream.concat(launch.variables().stream(), Stream.of(INDEX, JVMS, COORDINATOR))
            .filter(env::has)
            .map(name -> name + "=" + env.text(name))
            .toList();
    return Optional.of(
        new ScheduledProcess(
            launch.source(), coordinator, index, jvms, secret, variables, launch.onThisHost()));
  }

  private static String coordinator(
      Variables env, SchedulerEnvironment launch, @Nullable String jobId) {
    String given = env.text(COORDINATOR);
    if (given != null) {
      Matcher endpoint = ENDPOINT.matcher(given);
      int port = endpoint.matches() ? Integer.parseInt(endpoint.group(1)) : 0;
      if (port < 1 || port > 65_535) {
        throw new IllegalStateException(
            "%s must be HOST:PORT or [IPV6]:PORT, with a port from 1 to 65535, not '%s'."
                .formatted(COORDINATOR, given));
      }
      return given;
    }
    if (launch.firstHost() == null || jobId == null) {
      throw missing(launch, COORDINATOR, "HOST:PORT, the host of JVM 0 and a free port on it");
    }
    return launch.firstHost() + ":" + (FIRST_PORT + Math.floorMod(jobId.hashCode(), PORTS));
  }

  private static IllegalStateException missing(
      SchedulerEnvironment launch, String variable, String meaning) {
    return new IllegalStateException(
        "Cannot form a job under %s: set %s to %s.".formatted(launch.source(), variable, meaning));
  }
}
