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

/** A rank, as the tasks that come to it by one endpoint see it. */
record TaskHost(Endpoint endpoint, RankScope scope) implements Tasks.Host {
  /** With two, one task runs while the member asks for the next. */
  private static final int MIN_SHARE = 2;

  @Override
  public Result run(Pieces task, List<Result> captured) {
    return scope.runTask(endpoint, task, captured);
  }

  /** By default each JVM has a worker for each core, which is too many if they share a host. */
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

  /** Rounds up. This member is always among the sharers. */
  private int divide(int total, Predicate<Member> shares) {
    int sharers = (int) endpoint.group().stream().filter(shares).count();
    return (total + sharers - 1) / sharers;
  }

  @Override
  public Set<Work> running() {
    return scope.communicators().runningTasks;
  }
}
