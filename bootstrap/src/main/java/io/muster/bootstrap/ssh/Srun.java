package io.muster.bootstrap.ssh;

import io.muster.bootstrap.hosts.Host;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The way to a node of a Slurm allocation, where ssh is often forbidden. It is a step of one task
 * that has all the job's CPUs there. Each node has a step of its own, so that its loss ends no
 * other.
 *
 * @param exported the job's {@code -x} variables, as {@code NAME=VALUE}
 */
public record Srun(Host host, int cpus, List<String> exported) implements Login {
  /** The variables that srun, the shell or an agent needs before the launcher can send any. */
  private static final Pattern NEEDED_EARLY =
      Pattern.compile("PATH|HOME|JAVA_HOME|LANG|MUSTER_CACHE|XDG_CACHE_HOME|(LC|LD|SLURM)_.*");

  @Override
  public String name() {
    return "srun";
  }

  @Override
  public boolean encrypts() {
    return false;
  }

  /**
   * Each option also overrides a variable that the allocation, or a step around this process, has
   * set.
   */
  @Override
  public List<String> command() {
    // The binding of a step around this process would not fit another node.
    List<String> command = new ArrayList<>(List.of("env", "--unset=SLURM_CPU_BIND"));
    // Slurm sends srun's environment in clear. These reach the JVMs by the launcher's own line.
    exported.stream()
        .map(variable -> variable.split("=", 2)[0])
        .filter(name -> !NEEDED_EARLY.matcher(name).matches())
        .forEach(name -> command.add("--unset=" + name));
    Collections.addAll(
        command,
        // On SIGTERM srun kills its step, even if told to ignore it. So it leaves the launcher's
        // process group, which a scheduler or the user may signal as a whole.
        "setsid",
        "srun",
        "--nodelist=" + host.name(),
        "--nodes=1",
        "--ntasks=1",
        "--ntasks-per-node=1",
        "--cpus-per-task=" + cpus,
        "--overlap",
        "--mpi=none",
        "--export=ALL",
        "--unbuffered",
        "--quiet",
        // A value from the user's own login would be taken for this connection's.
        "env",
        "SSH_CONNECTION=",
        "sh");
    return command;
  }
}
