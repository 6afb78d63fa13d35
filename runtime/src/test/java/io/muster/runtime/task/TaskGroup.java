package io.muster.runtime.task;

import io.muster.runtime.TestGroup;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.Result;
import io.muster.runtime.event.Work;
import io.muster.runtime.settings.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Members that submit and run tasks, one at a time each. A task is a word. Its result is that word
 * with its inputs; or, for a word such as {@code make 5000}, a value of so many bytes.
 */
final class TaskGroup {
  final TestGroup members;
  final List<Submissions> submissions = new ArrayList<>();
  final List<Tasks> tasks = new ArrayList<>();
  final List<String> ran = new ArrayList<>();
  final List<Integer> ranOn = new ArrayList<>();

  /** The rank that each large input was sent to, in a task or after it. */
  final List<Integer> valuesSentTo = new ArrayList<>();

  private final Set<Integer> dead = new HashSet<>();

  TaskGroup(int size, Settings settings) {
    members = new TestGroup(size, settings);
    for (int rank = 0; rank < size; rank++) {
      add(members.member(rank));
    }
  }

  private void add(TestGroup.TestMember member) {
    int rank = member.rank();
    KeptValues kept = new KeptValues(member.settings());
    submissions.add(new Submissions(member, kept));
    tasks.add(new Tasks(member, kept, new Host(member)));
    tasks.get(rank).onProgramBegun();
    member.onControl =
        (source, message) -> {
          if (dead.contains(source) || dead.contains(rank)) {
            return;
          }
          if (message instanceof TaskMessage.Submit submit && source != rank) {
            submit.captured().stream().filter(Result::isLarge).forEach(v -> valuesSentTo.add(rank));
          } else if (message instanceof TaskMessage.Value) {
            valuesSentTo.add(rank);
          }
          if (message instanceof TaskMessage.ToTarget toTarget) {
            tasks.get(rank).onMessage(source, toTarget);
          } else {
            submissions.get(rank).onMessage(source, (TaskMessage.ToOrigin) message);
          }
        };
  }

  private final class Host implements Tasks.Host {
    private final TestGroup.TestMember member;
    private final Set<Work> running = new HashSet<>();

    Host(TestGroup.TestMember member) {
      this.member = member;
    }

    @Override
    public Result run(Pieces task, List<Result> captured) {
      String word = (String) member.decode(task);
      ran.add(word);
      ranOn.add(member.rank());
      return Result.encode(
          member,
          word.startsWith("make ")
              ? "x".repeat(Integer.parseInt(word.substring(5)))
              : word + captured.stream().map(this::show).toList());
    }

    private Object show(Result input) {
      String value = (String) input.decode(member);
      return input.isLarge() ? value.length() : value;
    }

    @Override
    public int share() {
      return 1;
    }

    @Override
    public Set<Work> running() {
      return running;
    }
  }

  Submission<String> submit(int origin, int target, String word, Promise<?>... captured) {
    Pieces encoded = members.member(origin).encodeValue(word);
    Submission<String> task = submissions.get(origin).create(target, 0, encoded, List.of(captured));
    task.start(null);
    return task;
  }

  /** Its queued tasks do not run, and the others hear of its death at once. */
  void kill(int victim) {
    dead.add(victim);
    tasks.get(victim).onEnd(new IllegalStateException("dead"));
    for (int rank = 0; rank < tasks.size(); rank++) {
      if (!dead.contains(rank)) {
        members.member(rank).mailbox().markFailed(victim);
        submissions.get(rank).onDeath(victim);
        tasks.get(rank).onDeath(victim);
      }
    }
  }

  void settle() {
    members.settle();
  }
}
