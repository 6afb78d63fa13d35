package io.muster.bootstrap.scheduler;

import io.muster.bootstrap.hosts.Host;
import io.muster.bootstrap.hosts.Hostfile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a scheduler's variables say about this process. Whatever they leave open is null.
 *
 * @param firstHost where process 0 runs
 * @param jobId the same in every process of this launch, and different in any other that is running
 * @param variables those that give the index and the size
 * @param onThisHost how many of the launch's processes this host has, if this is the first of them;
 *     otherwise 0
 */
record SchedulerEnvironment(
    String source,
    @Nullable Integer index,
    @Nullable Integer size,
    @Nullable String firstHost,
    @Nullable String jobId,
    List<String> variables,
    int onThisHost) {
  private static final String LOOPBACK = "127.0.0.1";

  /**
   * Recognizes the innermost starter: mpirun passes on the variables of the allocation around it.
   */
  static @Nullable SchedulerEnvironment detect(Variables env) {
    if (env.has("OMPI_COMM_WORLD_RANK")) {
      return openMpi(env);
    }
    // srun may set PMI_RANK too, but only Hydra sets MPI_LOCALNRANKS.
    if (env.has("PMI_RANK") && (env.has("MPI_LOCALNRANKS") || !inSlurmStep(env))) {
      return hydra(env);
    }
    if (inSlurmStep(env)) {
      return isTypedAtSlurmTerminal(env) ? null : slurm(env);
    }
    if (env.has("JOB_COMPLETION_INDEX")) {
      return new SchedulerEnvironment(
          "Kubernetes",
          env.number("JOB_COMPLETION_INDEX"),
          null,
          null,
          null,
          List.of("JOB_COMPLETION_INDEX"),
          0);
    }
    return null;
  }

  private static SchedulerEnvironment openMpi(Variables env) {
    Integer size = env.number("OMPI_COMM_WORLD_SIZE");
    boolean local = size != null && size.equals(env.number("OMPI_COMM_WORLD_LOCAL_SIZE"));
    String jobId = env.first("PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid");
    return new SchedulerEnvironment(
        "mpirun",
        env.number("OMPI_COMM_WORLD_RANK"),
        size,
        local ? LOOPBACK : null,
        jobId,
        List.of("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        ifFirst(env, "OMPI_COMM_WORLD_LOCAL_RANK", env.number("OMPI_COMM_WORLD_LOCAL_SIZE")));
  }

  private static SchedulerEnvironment hydra(Variables env) {
    Integer size = env.number("PMI_SIZE");
    boolean local = size != null && size.equals(env.number("MPI_LOCALNRANKS"));
    String jobId = env.text("PMI_KVSNAME");
    if (jobId == null && local) {
      jobId = hydraProxy();
    }
    return new SchedulerEnvironment(
        "mpiexec",
        env.number("PMI_RANK"),
        size,
        local ? LOOPBACK : null,
        jobId,
        List.of("PMI_RANK", "PMI_SIZE"),
        ifFirst(env, "MPI_LOCALRANKID", env.number("MPI_LOCALNRANKS")));
  }

  /** Hydra names no job, but on one host all its processes descend from one proxy. */
  private static @Nullable String hydraProxy() {
    Optional<ProcessHandle> ancestor = ProcessHandle.current().parent();
    for (; ancestor.isPresent(); ancestor = ancestor.get().parent()) {
      if (ancestor.get().info().command().orElse("").endsWith("pmi_proxy")) {
        return "proxy." + ancestor.get().pid();
      }
    }
    return null;
  }

  /** A batch script and salloc's shell have no step id, or a reserved one just under 2^32. */
  static boolean inSlurmStep(Variables env) {
    String step = slurmStep(env);
    return env.has("SLURM_PROCID") && step != null && step.matches("\\d{1,9}");
  }

  /**
   * Tells whether the user has typed this command into the shell of {@code srun --pty}. Such a
   * process runs alone, because the step's other tasks will never start it. A step that is started
   * from that shell inherits {@code SLURM_PTY_PORT} too, but its tasks have no terminal.
   */
  private static boolean isTypedAtSlurmTerminal(Variables env) {
    String task = env.text("SLURM_TASK_PID");
    if (!env.has("SLURM_PTY_PORT") || String.valueOf(ProcessHandle.current().pid()).equals(task)) {
      return false;
    }
    try {
      return Files.readSymbolicLink(Path.of("/proc/" + task + "/fd/0")).startsWith("/dev/pts");
    } catch (IOException unknown) {
      return true;
    }
  }

  private static @Nullable String slurmStep(Variables env) {
    return env.first("SLURM_STEP_ID", "SLURM_STEPID");
  }

  private static SchedulerEnvironment slurm(Variables env) {
    String size = env.has("SLURM_STEP_NUM_TASKS") ? "SLURM_STEP_NUM_TASKS" : "SLURM_NTASKS";
    String job = env.first("SLURM_JOB_ID", "SLURM_JOBID");
    String jobId = job == null ? null : job + "." + slurmStep(env);
    return new SchedulerEnvironment(
        "Slurm",
        env.number("SLURM_PROCID"),
        env.number(size),
        firstSlurmHost(env),
        jobId,
        List.of("SLURM_PROCID", size),
        ifFirst(env, "SLURM_LOCALID", tasksOnThisNode(env)));
  }

  private static int ifFirst(Variables env, String localIndex, @Nullable Integer localSize) {
    return localSize != null && "0".equals(env.text(localIndex)) ? localSize : 0;
  }

  private static @Nullable Integer tasksOnThisNode(Variables env) {
    String tasks = env.text("SLURM_STEP_TASKS_PER_NODE");
    Integer node = env.number("SLURM_NODEID");
    try {
      return tasks == null || node == null ? null : Allocation.slurmCounts(tasks).get(node);
    } catch (IllegalArgumentException | IndexOutOfBoundsException unreadable) {
      // Only a warning depends on it.
      return null;
    }
  }

  private static @Nullable String firstSlurmHost(Variables env) {
    if ("1".equals(env.text("SLURM_STEP_NUM_NODES"))) {
      return LOOPBACK;
    }
    String nodes = env.text("SLURM_STEP_NODELIST");
    if (nodes == null) {
      return null;
    }
    try {
      List<Host> hosts = Hostfile.parseList(nodes);
      return hosts.size() == 1 ? LOOPBACK : hosts.get(0).name();
    } catch (IllegalArgumentException unreadable) {
      // The caller then asks for MUSTER_COORDINATOR, which is the remedy.
      return null;
    }
  }
}
