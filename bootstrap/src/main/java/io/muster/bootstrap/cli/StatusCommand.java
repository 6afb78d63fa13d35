package io.muster.bootstrap.cli;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.status.JobFile;
import io.muster.bootstrap.status.JobStatus;
import io.muster.bootstrap.status.StatusPort;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "muster status",
    mixinStandardHelpOptions = true,
    sortOptions = false,
    description =
        "Lists the jobs that you launched on this host, or shows who in one waits for what.")
final class StatusCommand implements Subcommand {
  @Parameters(arity = "0..1", paramLabel = "JOB", description = "A job's number in the list.")
  @Nullable String job;

  @Option(names = "--json", description = "Print JSON, for scripts.")
  boolean json;

  @Override
  public int execute(Invocation invocation) throws IOException {
    List<JobFile> running = JobFile.running(Cache.locate());
    if (job == null) {
      System.out.println(json ? JobFile.json(running) : table(running));
      return ExitStatus.OK;
    }
    JobFile chosen =
        running.stream()
            .filter(listing -> String.valueOf(listing.job()).equals(job))
            .findFirst()
            .orElseThrow(
                () ->
                    LaunchException.failed(
                        "you have no job '%s' running; `muster status` lists them".formatted(job)));
    JobStatus snapshot;
    try {
      snapshot = StatusPort.ask(chosen);
    } catch (IOException e) {
      throw LaunchException.failed("the launcher of job " + job + " does not answer: " + e);
    }
    System.out.println(json ? snapshot.json() : snapshot.text());
    return ExitStatus.OK;
  }

  private static String table(List<JobFile> running) {
    if (running.isEmpty()) {
      return "No job is running.";
    }
    StringBuilder table = new StringBuilder(row("JOB", "RANKS", "TIME", "PROGRAM"));
    for (JobFile listing : running) {
      Duration age = Duration.ofMillis(System.currentTimeMillis() - listing.startedMillis());
      String time =
          "%d:%02d:%02d".formatted(age.toHours(), age.toMinutesPart(), age.toSecondsPart());
      String program = listing.program().replaceAll("\\p{Cntrl}", "?");
      table.append('\n').append(row(listing.job(), listing.ranks(), time, program));
    }
    return table.toString();
  }

  private static String row(Object job, Object ranks, String time, String program) {
    return "%-8s %6s %10s  %s".formatted(job, ranks, time, program);
  }
}
