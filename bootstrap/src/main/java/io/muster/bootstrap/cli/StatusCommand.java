package io.muster.bootstrap.cli;

import io.muster.bootstrap.cache.Cache;
import io.muster.bootstrap.control.Destination;
import io.muster.bootstrap.process.Console;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.status.JobFile;
import io.muster.bootstrap.status.JobStatus;
import io.muster.bootstrap.status.StatusPort;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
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
  private static final long REFRESH_MILLIS = 1000;
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Parameters(arity = "0..1", paramLabel = "JOB", description = "A job's number in the list.")
  @Nullable String job;

  @Option(names = "--json", description = "Print JSON, for scripts.")
  boolean json;

  @Option(names = "--stacks", description = "Also print the whole stacks of the job's threads.")
  boolean stacks;

  @Option(names = "--watch", description = "Print again every second, until the job ends.")
  boolean watch;

  @Override
  public int execute(Invocation invocation) throws IOException, InterruptedException {
    Cache cache = Cache.locate();
    if (job == null) {
      if (stacks || watch) {
        throw LaunchException.usage("--stacks and --watch need a JOB; `muster status` lists them");
      }
      List<JobFile> running = JobFile.running(cache);
      System.out.println(json ? JobFile.json(running) : table(running));
      return ExitStatus.OK;
    }
    JobFile chosen =
        find(cache)
            .orElseThrow(
                () ->
                    LaunchException.failed(
                        "you have no job '%s' running; `muster status` lists them".formatted(job)));
    try {
      if (watch) {
        return watch(chosen);
      }
      System.out.println(view(chosen));
    } catch (IOException e) {
      // A launcher closes its port just before it drops its listing.
      Thread.sleep(REFRESH_MILLIS);
      if (!watch || find(cache).isPresent()) {
        throw LaunchException.failed("the launcher of job " + job + " does not answer: " + e);
      }
      System.err.println("muster: job " + job + " has ended");
    }
    return ExitStatus.OK;
  }

  private Optional<JobFile> find(Cache cache) throws IOException {
    return JobFile.running(cache).stream()
        .filter(listing -> String.valueOf(listing.job()).equals(job))
        .findFirst();
  }

  private String view(JobFile chosen) throws IOException {
    JobStatus snapshot = StatusPort.ask(chosen, stacks);
    return json ? snapshot.json() : snapshot.text();
  }

  /** Goes on until the launcher no longer answers, or nobody reads the output. */
  private int watch(JobFile chosen) throws IOException, InterruptedException {
    String start = !json && Console.destination(1) == Destination.TERMINAL ? CLEAR_SCREEN : "";
    while (true) {
      String view = view(chosen);
      System.out.println(
          json ? view : "%sjob %s after %s\n%s\n".formatted(start, job, age(chosen), view));
      if (System.out.checkError()) {
        return ExitStatus.BROKEN_PIPE;
      }
      Thread.sleep(REFRESH_MILLIS);
    }
  }

  private static String age(JobFile listing) {
    Duration age = Duration.ofMillis(System.currentTimeMillis() - listing.startedMillis());
    return String.format(
        Locale.ROOT, "%s:%02d:%02d", age.toHours(), age.toMinutesPart(), age.toSecondsPart());
  }

  private static String table(List<JobFile> running) {
    if (running.isEmpty()) {
      return "No job is running.";
    }
    StringBuilder table = new StringBuilder(row("JOB", "RANKS", "TIME", "PROGRAM"));
    for (JobFile listing : running) {
      String program = JobStatus.printable(listing.program());
      table.append('\n').append(row(listing.job(), listing.ranks(), age(listing), program));
    }
    return table.toString();
  }

  private static String row(Object job, Object ranks, String time, String program) {
    return "%-8s %6s %10s  %s".formatted(job, ranks, time, program);
  }
}
