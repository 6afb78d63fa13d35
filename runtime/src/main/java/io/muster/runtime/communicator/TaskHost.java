package io.muster.runtime.communicator;

import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.Work;
import io.muster.runtime.group.Member;
import io.muster.runtime.settings.Setting;
import io.muster.runtime.task.Tasks;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Gives one endpoint's {@link Tasks} what they need from the rank that runs them. */
record TaskHost(Endpoint endpoint, RankScope scope) implements Tasks.Host {
  /** With a share of two, one task runs while the member asks for the next. */
  private static final int MIN_SHARE = 2;

  @Override
  public Result run(Pieces task, List<Result> captured) {
    return scope.runTask(endpoint, task, captured);
  }

  /**
   * Divides the JVM's workers among its members if the user has set their number. By default each
   * JVM has a worker for each core, which is too many if JVMs share a host. So in that case the
   * host's cores are divided among the members on the host.
   */
  @Override
  public int share() {
    int jvm = scope.incarnation().jvm();
    int workers = scope.settings().count(Setting.WORKERS);
    if (workers > 0) {
      return divide(workers, member -> member.jvm() == jvm);
    }
    String host = scope.hostOf(jvm);
    int cores = Runtime.getRuntime().availableProcessors();
    return Math.max(MIN_SHARE, divide(cores, member -> scope.hostOf(member.jvm()).equals(host)));
  }

  /** Divides a total among the members that share it, rounding up. This member is one of them. */
  private int divide(int total, Predicate<Member> shares) {
    int sharers = (int) endpoint.group().stream().filter(shares).count();
    return (total + sharers - 1) / sharers;
  }

  @Override
  public Set<Work> running() {
    return scope.communicators().runningTasks;
  }
}
