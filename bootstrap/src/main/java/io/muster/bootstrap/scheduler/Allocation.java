package io.muster.bootstrap.scheduler;

import io.muster.bootstrap.hosts.Host;
import io.muster.bootstrap.hosts.Hostfile;
import io.muster.bootstrap.hosts.RankMapping;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The hosts that Slurm, PBS, LSF or Grid Engine has granted to the script or shell that runs this
 * process.
 */
public final class Allocation {
  private static final Pattern REPEATED_COUNT = Pattern.compile("(\\d{1,7})(?:\\(x(\\d{1,5})\\))?");
  private static final String SLURM_NODES = "SLURM_JOB_NODELIST";
  private static final String SLURM_CPUS = "SLURM_JOB_CPUS_PER_NODE";
  private static final String SLURM_TASKS = "SLURM_TASKS_PER_NODE";
  private static final String LSF_HOSTS = "LSB_MCPU_HOSTS";
  private static final String PBS_FILE = "PBS_NODEFILE";
  private static final String GRID_ENGINE_FILE = "PE_HOSTFILE";

  /** A process that has none of these is in no allocation. */
  public static final List<String> VARIABLES =
      List.of(SLURM_NODES, LSF_HOSTS, PBS_FILE, GRID_ENGINE_FILE);

  private final Variables env;
  private final String thisHost;

  public Allocation(Map<String, String> environment, String thisHost) {
    this.env = new Variables(environment);
    this.thisHost = thisHost;
  }

  /**
   * Returns each rank's host, or nothing where the ranks belong on this one: there is no
   * allocation, or this host's share of it holds them.
   *
   * @throws IllegalArgumentException if a variable cannot be read, with a message ready for the
   *     user
   */
  public Optional<List<Host>> place(int ranks) {
    List<Host> hosts = hosts();
    int share = hosts.stream().filter(this::isThisHost).mapToInt(Host::slots).sum();
    if (ranks <= share || hosts.stream().allMatch(this::isThisHost)) {
      return Optional.empty();
    }
    List<Host> named =
        hosts.stream()
            .map(host -> isThisHost(host) ? new Host(thisHost, null, host.slots()) : host)
            .toList();
    // A job that names no hosts may have any number of ranks.
    return Optional.of(RankMapping.place(named, ranks, true));
  }

  /** Returns how many CPUs Slurm has granted on each node, by its name; none outside Slurm. */
  public Map<String, Integer> slurmCpus() {
    Map<String, Integer> cpus = new HashMap<>();
    if (env.has(SLURM_NODES) && env.has(SLURM_CPUS)) {
      slurm(SLURM_CPUS).forEach(host -> cpus.put(host.name(), host.slots()));
    }
    return cpus;
  }

  private boolean isThisHost(Host host) {
    String name = host.name().toLowerCase(Locale.ROOT) + ".";
    String own = thisHost.toLowerCase(Locale.ROOT) + ".";
    // Either may lack the domain.
    return name.startsWith(own)
        || own.startsWith(name)
        || host.name().equals(env.text("SLURMD_NODENAME"));
  }

  private List<Host> hosts() {
    SchedulerEnvironment started = SchedulerEnvironment.detect(env);
    if (started != null && !Objects.equals(started.size(), 1)) {
      // The allocation is shared with this process's siblings.
      return List.of();
    } else if (env.has(SLURM_NODES) && env.has(SLURM_CPUS)) {
      // Within a step, the tasks are the step's own.
      return slurm(
          env.has(SLURM_TASKS) && !SchedulerEnvironment.inSlurmStep(env)
              ? SLURM_TASKS
              : SLURM_CPUS);
    } else if (env.has(LSF_HOSTS)) {
      return read(
          LSF_HOSTS, pairs -> Hostfile.parseList(pairs.replaceAll("(\\S+)\\s+(\\S+)", "$1:$2")));
    }
    for (String variable : List.of(PBS_FILE, GRID_ENGINE_FILE)) {
      if (env.has(variable)) {
        return read(variable, file -> Hostfile.read(Path.of(file)));
      }
    }
    return List.of();
  }

  private List<Host> slurm(String countsVariable) {
    List<Host> nodes = read(SLURM_NODES, Hostfile::parseList);
    return read(
        countsVariable,
        text -> {
          List<Integer> counts = slurmCounts(text);
          if (counts.size() != nodes.size()) {
            throw new IllegalArgumentException(
                "It has %s counts for %s nodes.".formatted(counts.size(), nodes.size()));
          }
          return IntStream.range(0, nodes.size())
              .filter(i -> counts.get(i) > 0)
              .mapToObj(i -> new Host(nodes.get(i).name(), null, counts.get(i)))
              .toList();
        });
  }

  /** Expands a count for each node, as Slurm writes them: {@code 4(x2),1}. */
  static List<Integer> slurmCounts(String text) {
    List<Integer> counts = new ArrayList<>();
    for (String part : text.split(",", -1)) {
      Matcher count = REPEATED_COUNT.matcher(part);
      if (!count.matches()) {
        throw new IllegalArgumentException("Counts look like 4(x2),1.");
      }
      counts.addAll(
          Collections.nCopies(
              count.group(2) == null ? 1 : Integer.parseInt(count.group(2)),
              Integer.valueOf(count.group(1))));
    }
    return counts;
  }

  private List<Host> read(String variable, Function<String, List<Host>> reader) {
    try {
      return reader.apply(Objects.requireNonNull(env.text(variable)));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "Cannot take the allocation's hosts from %s. %s Unset it, or give --hosts."
              .formatted(variable, e.getMessage()),
          e);
    }
  }
}
