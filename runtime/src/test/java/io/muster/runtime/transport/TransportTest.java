package io.muster.runtime.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.muster.runtime.data.FrameBuffer;
import io.muster.runtime.data.Span;
import io.muster.runtime.link.LocalLink;
import io.muster.runtime.link.Ring;
import io.muster.runtime.link.StreamLink;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransportTest {
  private static final Kind[] ONE_KIND_A_LANE = {
    Kind.EAGER, Kind.DATA, Kind.BULKY_CONTROL, Kind.GET
  };

  private record Delivery(Kind kind, int tag, long[] data, boolean aborted) {}

  private static final class Recorder implements Inbox {
    final List<Delivery> deliveries = new ArrayList<>();

    @Override
    public Sink open(int jvm, Header header, boolean whole) {
      long[] data = new long[header.count];
      return new Sink() {
        @Override
        public void accept(FrameBuffer frame, int at, int index, int count) {
          Span.of(data).readFrom(frame, at, index, count);
        }

        @Override
        public void complete() {
          deliveries.add(new Delivery(header.kind, header.tag, data, false));
        }

        @Override
        public void abort() {
          deliveries.add(new Delivery(header.kind, header.tag, data, true));
        }
      };
    }
  }

  /** One end of a carrier that delivers in random bites, and loses what is in flight on a reset. */
  private static final class Pipe extends StreamLink {
    final ByteBuffer inFlight = ByteBuffer.allocate(50_000);
    final Random random;
    Pipe peer;

    Pipe(Random random) {
      super(ByteBuffer.allocate(256 << 10), ByteBuffer.allocate(256 << 10));
      this.random = random;
    }

    @Override
    protected void fill(ByteBuffer buffer) {
      move(peer.inFlight.flip(), buffer);
      peer.inFlight.compact();
    }

    @Override
    protected boolean push() {
      int bytes = window.unwrittenBytes() == 0 ? 0 : move(window.unwritten(), inFlight);
      window.wrote(bytes);
      return bytes > 0;
    }

    private int move(ByteBuffer from, ByteBuffer to) {
      int bytes = Math.min(1 + random.nextInt(40_000), Math.min(from.remaining(), to.remaining()));
      to.put(from.slice(from.position(), bytes));
      from.position(from.position() + bytes);
      return bytes;
    }

    void reset() {
      inFlight.clear();
      window.acknowledge(peer.received());
      window.rewind();
    }
  }

  private final Recorder recorder = new Recorder();

  private Transport loop(int frameBytes) {
    Transport transport = new Transport(0, frameBytes, recorder, jvm -> {});
    transport.attach(0, new LocalLink());
    return transport;
  }

  private static long[] dataOf(int tag, int length) {
    return LongStream.range(0, length).map(i -> i * 31 + tag).toArray();
  }

  private static OutboundMessage outbound(Kind kind, int tag, int length) {
    OutboundMessage outbound = new OutboundMessage();
    outbound.kind = kind;
    outbound.tag = tag;
    outbound.carry(Span.of(dataOf(tag, length)), 0, length);
    return outbound;
  }

  private static void drain(Transport transport) {
    for (boolean moved = true; moved; ) {
      moved = transport.poll();
    }
  }

  private static void assertWholeAndInLaneOrder(List<Delivery> deliveries, int expected) {
    assertThat(deliveries).hasSize(expected).noneMatch(Delivery::aborted);
    deliveries.forEach(
        d -> assertThat(Arrays.equals(d.data(), dataOf(d.tag(), d.data().length))).isTrue());
    for (Kind kind : ONE_KIND_A_LANE) {
      assertThat(deliveries.stream().filter(d -> d.kind() == kind).map(Delivery::tag))
          .isSorted()
          .doesNotHaveDuplicates();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {256, 1001, 8192, 65536})
  void messagesOfAnySizeCrossARingWholeAndInTheOrderOfTheirLane(int frameBytes) {
    Random random = new Random(frameBytes);
    Transport transport = loop(frameBytes);
    for (int tag = 0; tag < 2000; tag++) {
      transport.send(
          0,
          outbound(
              ONE_KIND_A_LANE[random.nextInt(4)], tag, random.nextInt(1 << random.nextInt(15))));
      for (int polls = random.nextInt(8); polls > 0; polls--) {
        transport.poll();
      }
    }
    drain(transport);
    assertWholeAndInLaneOrder(recorder.deliveries, 2000);
    assertThat(transport.backlog()).isZero();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5})
  void aStreamFullBothWaysLosesAndRepeatsNothingAcrossResets(long seed) {
    Random random = new Random(seed);
    Recorder[] recorders = {recorder, new Recorder()};
    Pipe[] pipes = {new Pipe(random), new Pipe(random)};
    Transport[] ends = new Transport[2];
    for (int end = 0; end < 2; end++) {
      pipes[end].peer = pipes[1 - end];
      ends[end] = new Transport(end, 65536, recorders[end], jvm -> {});
      ends[end].attach(1 - end, pipes[end]);
    }
    for (int tag = 0; tag < 600; tag++) {
      ends[tag % 2].send(
          1 - tag % 2,
          outbound(
              ONE_KIND_A_LANE[random.nextInt(4)], tag, random.nextInt(1 << random.nextInt(17))));
    }
    for (int step = 0; step < 20_000; step++) {
      ends[random.nextInt(2)].poll();
      if (random.nextInt(20) == 0) {
        pipes[0].reset();
        pipes[1].reset();
      }
    }
    assertWholeAndInLaneOrder(recorders[0].deliveries, 300);
    assertWholeAndInLaneOrder(recorders[1].deliveries, 300);
  }

  @Test
  void bytesThatFillAFrameOfAnOddSizeAllArrive() {
    List<Integer> completed = new ArrayList<>();
    Inbox inbox =
        (jvm, header, whole) ->
            (frame, at, index, count) -> {
              if (index + count == header.count) {
                completed.add(header.count);
              }
            };
    Transport transport = new Transport(0, 1001, inbox, jvm -> {});
    transport.attach(0, new LocalLink());
    for (int length = 950; length < 970; length++) {
      OutboundMessage outbound = new OutboundMessage();
      outbound.carry(Span.ofObject(new byte[length]), 0, length);
      transport.send(0, outbound);
      drain(transport);
    }
    assertThat(completed).hasSize(20);
  }

  @Test
  void aSmallMessageOvertakesALargeOneInAnotherLane() {
    Transport transport = loop(8192);
    transport.send(0, outbound(Kind.DATA, 1, 1 << 20));
    transport.send(0, outbound(Kind.EAGER, 2, 1));
    drain(transport);
    assertThat(recorder.deliveries).extracting(Delivery::tag).containsExactly(2, 1);
  }

  @Test
  void aWithdrawnMessageIsAbortedOrVoidAndTheNextIsWhole() {
    Transport transport = loop(8192);
    OutboundMessage begun = outbound(Kind.EAGER, 1, 1 << 20);
    OutboundMessage queued = outbound(Kind.EAGER, 2, 10);
    List.of(begun, queued, outbound(Kind.EAGER, 3, 10))
        .forEach(outbound -> transport.send(0, outbound));
    begun.withdraw();
    queued.withdraw();
    drain(transport);
    assertThat(recorder.deliveries)
        .extracting(Delivery::aborted)
        .containsExactly(true, false, false);
    assertThat(recorder.deliveries.get(1).kind()).isEqualTo(Kind.NOTHING);
    assertThat(recorder.deliveries.get(2).data()).isEqualTo(dataOf(3, 10));
  }

  @Test
  void severingDeliversWhatArrivedAndAbortsTheRest() {
    Transport transport = loop(8192);
    transport.send(0, outbound(Kind.EAGER, 1, 10));
    transport.send(0, outbound(Kind.EAGER, 2, 1 << 20));
    transport.closeLink(0);
    transport.send(0, outbound(Kind.EAGER, 3, 10));
    assertThat(transport.poll()).isFalse();
    assertThat(recorder.deliveries).extracting(Delivery::aborted).containsExactly(false, true);
  }

  @Test
  void aFrameThatItsWriterNeverCommittedIsNotRead() {
    Ring ring = new Ring(ByteBuffer.allocateDirect(Ring.footprint(4096, 512)), 4096, 512);
    List<Integer> sizes = new ArrayList<>();
    // Several laps, so that stale payload lies wherever a length word could.
    for (int bytes = 8; bytes <= 512; bytes += 8) {
      int at = ring.claim(bytes);
      for (int i = 0; i < bytes; i++) {
        ring.frames().bytes().put(at + i, (byte) 0x55);
      }
      assertThat(ring.read((frame, from, size) -> sizes.add(size))).isFalse();
      ring.commit(bytes);
      assertThat(ring.read((frame, from, size) -> sizes.add(size))).isTrue();
    }
    assertThat(sizes).hasSize(64).isSorted();
  }

  @Test
  void randomFramesAreRefusedOrStayWithinTheMessageTheyDeclare() {
    Random random = new Random(7);
    int refused = 0;
    int accepted = 0;
    for (int i = 0; i < 50_000; i++) {
      byte[] bytes = new byte[random.nextInt(120)];
      for (int at = 0; at < bytes.length; at++) {
        bytes[at] = (byte) (random.nextInt(3) == 0 ? random.nextInt(1 << random.nextInt(9)) : 0);
      }
      if (bytes.length > 0 && random.nextBoolean()) {
        bytes[0] = (byte) (Fragmenter.FIRST + random.nextInt(5));
      }
      Inbox inbox =
          (jvm, header, whole) ->
              (frame, at, index, count) -> {
                assertThat(index + count).isLessThanOrEqualTo(header.count);
                assertThat(at + header.type.bytes(count)).isLessThanOrEqualTo(bytes.length);
              };
      Reassembler reassembler = new Reassembler(1, new Transport(0, 256, inbox, jvm -> {}));
      try {
        reassembler.onFrame(new FrameBuffer(ByteBuffer.wrap(bytes)), 0, bytes.length);
        accepted++;
      } catch (IllegalStateException e) {
        assertThat(e).hasMessageContaining("a frame");
        refused++;
      }
    }
    assertThat(List.of(accepted, refused)).allMatch(count -> count > 1000);
  }

  @Test
  void aStreamThatDeclaresAHugeFrameIsRefusedWithoutAllocating() {
    Pipe pipe = new Pipe(new Random(1));
    pipe.peer = new Pipe(new Random(2));
    pipe.peer.inFlight.putInt(0x7f7f7f7f).putInt(0);
    assertThatThrownBy(() -> pipe.poll((frame, at, bytes) -> {}))
        .hasMessageContaining("declares 2139062143 bytes");
  }
}
