package io.muster.bootstrap.ssh;

import io.muster.bootstrap.hosts.Host;
import java.util.List;

/**
 * The way to a node of a Slurm allocation, where ssh is often forbidden. It is a step of one task
 * that has all the job's CPUs there. Each node has a step of its own, so that its loss ends no
 * other.
 */
public record Srun(Host host, int cpus) implements Login {
  @Override
  public String name() {
    return "srun";
  }

  /**
   * Each option also overrides a variable that the allocation, or a step around this process, has
   * set.
   */
  @Override
  public List<String> command() {
    return List.of(
        // The binding of a step around this process would not fit another node.
        "env",
        "--unset=SLURM_CPU_BIND",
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
  }
}
