package io.muster.runtime.window;

import io.muster.runtime.TestGroup;
import io.muster.runtime.data.ScratchPool;
import io.muster.runtime.event.Promise;
import io.muster.runtime.event.WaitReason;
import io.muster.runtime.file.UnnamedFiles;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.LongStream;

/** One window on a {@link TestGroup}. Each member is a JVM of its own, and all share a host. */
final class TestWindow {
  final TestGroup group;

  /** The signatures of the JVMs that count as dead. */
  final Set<Long> gone = new HashSet<>();

  private final List<Windows> protocols = new ArrayList<>();
  private final List<OpenWindow> parts = new ArrayList<>();

  /** A claim to a lock, and its grant. */
  record Asked(OriginLock.Hold hold, Promise<Void> grant) {}

  TestWindow(int size, String dir) {
    group = new TestGroup(size);
    for (int rank = 0; rank < size; rank++) {
      TestGroup.TestMember member = group.member(rank);
      Windows windows = new Windows(member, member.requests, new ScratchPool());
      member.mailbox().deliverTo((jvm, header, whole) -> windows.open(header));
      member.onControl = (source, message) -> windows.onMessage(source, (LockMessage) message);
      protocols.add(windows);
      parts.add(windows.begin(windows.create(), new OneHost(rank, dir)));
    }
  }

  Windows protocol(int rank) {
    return protocols.get(rank);
  }

  OpenWindow at(int rank) {
    return parts.get(rank);
  }

  /** Sends a claim, and delivers nothing. */
  Asked ask(int rank, int target, boolean shared) {
    Promise<Void> grant = new Promise<>(group.member(rank), () -> WaitReason.of("lock", List.of()));
    return new Asked(at(rank).route(target).lock.ask(shared, grant), grant);
  }

  static long signatureOf(int rank) {
    return rank + 1L;
  }

  private final class OneHost implements Vicinity {
    private final int own;
    private final String dir;

    OneHost(int own, String dir) {
      this.own = own;
      this.dir = dir;
    }

    @Override
    public Distance distanceTo(int rank) {
      return rank == own ? Distance.SAME_JVM : Distance.SAME_HOST;
    }

    @Override
    public <T> T ask(int rank, Function<Windows, T> question) {
      return question.apply(protocol(rank));
    }

    @Override
    public MemoryFiles files() {
      return new UnnamedFiles(dir);
    }

    @Override
    public long signature() {
      return signatureOf(own);
    }

    @Override
    public boolean isGone(long signature) {
      return gone.contains(signature);
    }

    @Override
    public OptionalLong signatureIfGone(int rank) {
      return LongStream.of(signatureOf(rank)).filter(this::isGone).findFirst();
    }
  }
}
