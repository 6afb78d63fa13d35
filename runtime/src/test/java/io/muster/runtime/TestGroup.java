package io.muster.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.muster.RankFailedException;
import io.muster.runtime.codec.ObjectCodec;
import io.muster.runtime.control.ControlMessage;
import io.muster.runtime.control.Port;
import io.muster.runtime.control.Requests;
import io.muster.runtime.data.Pieces;
import io.muster.runtime.event.Awaitable;
import io.muster.runtime.event.Driver;
import io.muster.runtime.event.Scope;
import io.muster.runtime.event.Work;
import io.muster.runtime.link.LocalLink;
import io.muster.runtime.settings.Settings;
import io.muster.runtime.transport.Mailbox;
import io.muster.runtime.transport.MessageCounts;
import io.muster.runtime.transport.Sink;
import io.muster.runtime.transport.Transport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.LongStream;

/** The members of one communicator, with no threads. Nothing moves until a test lets it. */
public final class TestGroup extends Driver {
  /** So small that most messages take several frames. */
  private static final int FRAME_BYTES = 1024;

  private final Transport transport =
      new Transport(0, FRAME_BYTES, (jvm, header, whole) -> Sink.DISCARD, jvm -> {});
  private final ObjectCodec codec =
      new ObjectCodec(List.of(), List.of(), false, getClass().getClassLoader(), 1);
  private final Settings settings;
  private final List<TestMember> members = new ArrayList<>();
  private final Queue<Runnable> posted = new ArrayDeque<>();
  private final Queue<Work> queued = new ArrayDeque<>();

  public TestGroup(int size) {
    this(size, Settings.defaults());
  }

  public TestGroup(int size, Settings settings) {
    this.settings = settings;
    transport.attach(0, new LocalLink());
    for (int rank = 0; rank < size; rank++) {
      members.add(new TestMember(rank));
      members
          .get(rank)
          .mailbox
          .connect(rank, new int[size], LongStream.rangeClosed(1, size).toArray());
    }
  }

  public Transport transport() {
    return transport;
  }

  public TestMember member(int rank) {
    return members.get(rank);
  }

  /** Delivers messages until none is left. */
  public void deliver() {
    while (transport.poll() || transport.copies().copyPiece() || !posted.isEmpty()) {
      for (Runnable action; (action = posted.poll()) != null; ) {
        action.run();
      }
    }
  }

  /** Delivers messages and runs background work until there is neither. */
  public void settle() {
    deliver();
    for (Work work; (work = queued.poll()) != null; deliver()) {
      work.onStart();
      work.run();
      work.finish();
    }
  }

  @Override
  public void fail(Throwable cause) {
    throw new AssertionError(cause);
  }

  @Override
  public void lock() {}

  @Override
  public void unlock() {}

  @Override
  public void await(Awaitable awaitable, long timeoutNanos) {
    awaitUninterruptibly(awaitable);
  }

  @Override
  public void awaitUninterruptibly(Awaitable awaitable) {
    deliver();
    assertThat(awaitable.isSettled()).as("the end of a wait").isTrue();
  }

  @Override
  public void pause(BooleanSupplier until, long timeoutNanos) {
    deliver();
  }

  @Override
  public void pollOnce() {}

  @Override
  public void post(Runnable action) {
    posted.add(action);
  }

  @Override
  public void offload(Work work) {
    queued.add(work);
  }

  @Override
  public boolean onWorker() {
    return false;
  }

  /** One member, as the protocol under test sees it. */
  public final class TestMember implements Port, Scope {
    public final Requests requests = new Requests(this);
    public final List<RuntimeException> revocations = new ArrayList<>();
    public BiConsumer<Integer, ControlMessage> onControl = (source, message) -> {};
    private final int rank;
    private final Mailbox mailbox;

    TestMember(int rank) {
      this.rank = rank;
      this.mailbox = new Mailbox(transport, rank + 1L, new MessageCounts());
    }

    @Override
    public void sendControl(int to, ControlMessage message) {
      sendControl(to, message, () -> {});
    }

    @Override
    public void sendControl(int to, ControlMessage message, Runnable onSent) {
      post(
          () -> {
            onSent.run();
            if (message instanceof Requests.Reply reply) {
              member(to).requests.onReply(reply);
            } else {
              member(to).onControl.accept(rank, message);
            }
          });
    }

    @Override
    public int rank() {
      return rank;
    }

    @Override
    public int size() {
      return members.size();
    }

    @Override
    public Scope scope() {
      return this;
    }

    @Override
    public Mailbox mailbox() {
      return mailbox;
    }

    @Override
    public RankFailedException deathOf(int dead) {
      return new RankFailedException("rank " + dead + " died", Set.of(dead));
    }

    @Override
    public void revoke(RuntimeException cause) {
      revocations.add(cause);
    }

    @Override
    public List<Integer> ids(List<Integer> ranks) {
      return ranks;
    }

    @Override
    public Driver driver() {
      return TestGroup.this;
    }

    @Override
    public Settings settings() {
      return settings;
    }

    @Override
    public ObjectCodec codec() {
      return codec;
    }

    @Override
    public Pieces encodeValue(Object value) {
      return Pieces.of(value.toString().getBytes(UTF_8));
    }

    @Override
    public Object decode(Pieces bytes) {
      return new String(bytes.toArray(), UTF_8);
    }

    @Override
    public void beginWork() {}

    @Override
    public void endWork() {}
  }
}
