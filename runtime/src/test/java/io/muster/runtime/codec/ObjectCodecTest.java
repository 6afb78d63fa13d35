package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.CollectionSerializer;
import com.esotericsoftware.kryo.serializers.DeflateSerializer;
import java.io.Serializable;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class ObjectCodecTest {
  private final ObjectCodec codec = codec();

  private static ObjectCodec codec(Registration... registrations) {
    return new ObjectCodec(List.of(registrations), ObjectCodecTest.class.getClassLoader(), 500);
  }

  private static ObjectCodec strict(Registration... registrations) {
    return new ObjectCodec(
        List.of(registrations), List.of(), true, ObjectCodecTest.class.getClassLoader(), 500);
  }

  @SuppressWarnings("unchecked")
  private static <T> T copy(ObjectCodec codec, T value) {
    return (T) codec.decode(codec.encode(value, Handles.NONE), Handles.NONE);
  }

  private static class Base {
    final int id;

    Base(int id) {
      this.id = id;
    }
  }

  private static final class Box extends Base {
    Object content;
    transient String scratch = "local";

    Box(int id, Object content) {
      super(id);
      this.content = content;
    }
  }

  private static final class BoxSerializer extends Serializer<Box> {
    @Override
    public void write(Kryo kryo, Output out, Box box) {
      kryo.writeObject(out, box.id);
      kryo.writeClassAndObject(out, box.content);
    }

    @Override
    public Box read(Kryo kryo, Input in, Class<? extends Box> type) {
      return new Box(kryo.readObject(in, Integer.class), kryo.readClassAndObject(in));
    }
  }

  private static final class Names extends HashSet<String> {}

  private record Ticket(int id) implements Handle {}

  private record Holder(Object held) {}

  /** Resolves a ticket to the next one, by way of a nested use of the codec. */
  private final Handles next =
      new Handles() {
        @Override
        public Object export(Handle handle) {
          return codec.encode(((Ticket) handle).id(), Handles.NONE);
        }

        @Override
        public Object resolve(Object token) {
          int id = (Integer) codec.decode((byte[]) token, Handles.NONE);
          if (id < 0) {
            throw new IllegalStateException("closed");
          }
          return new Ticket(id + 1);
        }
      };

  @Test
  void commonValuesArriveEqualAndOfTheSameClass() {
    assertThat(copy(codec, (Object) null)).isNull();
    for (Object value : Samples.exact()) {
      assertThat(copy(codec, value)).isEqualTo(value).hasSameClassAs(value);
    }
    for (Object value : Samples.printed()) {
      assertThat(copy(codec, value))
          .hasToString(value.toString())
          .hasSameClassAs(value)
          .isNotSameAs(value);
    }
  }

  @Test
  void commonValuesTravelWhenOnlyRegisteredClassesDo() {
    ObjectCodec strict = strict();
    for (List<Object> kind : List.of(Samples.exact(), Samples.unmodifiable(), Samples.views())) {
      kind.forEach(value -> assertThat(copy(strict, value)).isEqualTo(value));
    }
    Samples.printed()
        .forEach(value -> assertThat(copy(strict, value)).hasToString(value.toString()));
    Comparator<String> order =
        String.CASE_INSENSITIVE_ORDER.reversed().thenComparing(Comparator.naturalOrder());
    assertThat(copy(strict, order).compare("a", "B")).isPositive();
    Names names = new Names();
    assertThatIllegalArgumentException().isThrownBy(() -> copy(strict, names));
  }

  /** The manual allows a level 3 KiB of stack, since compiled frames differ in size. */
  @Test
  void aValueAsDeepAsTheLimitTravelsWhateverItIsMadeOf() throws Exception {
    FutureTask<?> copies = new FutureTask<>(this::copyDeepValues, null);
    new Thread(null, copies, "deep values", 500 * 3072).start();
    copies.get();
  }

  private void copyDeepValues() {
    List<UnaryOperator<Object>> levels =
        List.of(
            Holder::new,
            inner -> new Box(0, inner),
            List::of,
            Set::of,
            Arrays::asList,
            inner -> new TreeMap<>(Map.of(1, inner)));
    for (UnaryOperator<Object> level : levels) {
      Object value = 1;
      for (int depth = 1; depth < 500; depth++) {
        value = level.apply(value);
      }
      assertThat(copy(codec, value)).isNotNull().isNotSameAs(value);
      Object deeper = level.apply(level.apply(value));
      assertThatIllegalArgumentException()
          .isThrownBy(() -> copy(codec, deeper))
          .withMessageContaining("muster.object-depth (500)");
    }
  }

  @Test
  void aRefusalNamesTheFieldsThatLeadToTheObject() throws Exception {
    try (Socket socket = new Socket()) {
      for (Object value : List.of(new Thread(() -> {}) {}, System.out, socket, new Ticket(1))) {
        Object state =
            new Holder(
                Collections.synchronizedMap(
                    new TreeMap<>(Map.of("pool", List.of(1, new Box(0, value))))));
        assertThatIllegalArgumentException()
            .isThrownBy(() -> copy(codec, state))
            .withMessageContaining("cannot travel")
            .withMessageEndingWith("[at Holder.held[pool][1].content]");
      }
    }
  }

  @Test
  void largeArraysKeepEveryBitAndStayShared() {
    double[] doubles = new Random(1).doubles(5000).toArray();
    doubles[7] = Double.longBitsToDouble(0x7ff8_0000_0000_0123L);
    boolean[] flags = new boolean[3000];
    flags[2999] = true;
    Object[] sent = {
      doubles, "between", flags, new Random(2).ints(999).toArray(), doubles, doubles[7]
    };
    Object[] copy = copy(codec, sent);
    assertThat(Arrays.deepEquals(copy, sent)).isTrue();
    assertThat(copy[4]).isSameAs(copy[0]);
    assertThat(List.of(((double[]) copy[0])[7], (Double) copy[5]))
        .map(Double::doubleToRawLongBits)
        .containsOnly(0x7ff8_0000_0000_0123L);
  }

  @Test
  void unmodifiableCollectionsStayUnmodifiable() {
    for (Object value : Samples.unmodifiable()) {
      Object copy = copy(codec, value);
      assertThat(copy).isEqualTo(value).hasToString(value.toString());
      Runnable change =
          copy instanceof Map<?, ?> map
              ? () -> map.put(null, null)
              : () -> ((Collection<?>) copy).add(null);
      assertThatThrownBy(change::run).isInstanceOf(UnsupportedOperationException.class);
    }
  }

  @Test
  void viewsArriveWithTheirContentsInOrder() {
    for (Object value : Samples.views()) {
      assertThat(copy(codec, value)).isEqualTo(value).hasToString(value.toString());
    }
    assertThat(copy(codec, new TreeMap<>(Map.of(1, 2, 3, 4)).values())).containsExactly(2, 4);
  }

  @Test
  void sortedCollectionsKeepTheirComparators() {
    Function<String, Integer> length = (Function<String, Integer> & Serializable) String::length;
    for (Comparator<String> order :
        List.of(
            Comparator.<String>naturalOrder(),
            Comparator.<String>reverseOrder(),
            String.CASE_INSENSITIVE_ORDER.reversed(),
            Comparator.comparing(length).thenComparing(Comparator.reverseOrder()))) {
      TreeSet<String> set = new TreeSet<>(order);
      TreeSet<String> copy = copy(codec, set);
      PriorityQueue<String> queue = copy(codec, new PriorityQueue<>(order));
      List.of(set, copy, queue).forEach(each -> each.addAll(List.of("bb", "C", "a")));
      assertThat(copy).containsExactlyElementsOf(set);
      assertThat(queue.peek()).isEqualTo(set.first());
    }
  }

  @Test
  void lambdasAndMethodReferencesRunOnTheirCopiedCaptures() {
    Samples.Work inner = Samples.adding(1, 2);
    int[] cell = {7};
    Samples.Work outer = copy(codec, (Samples.Work) () -> inner.get() + "/" + cell[0]);
    cell[0] = 8;
    assertThat(outer.get()).isEqualTo("3/7");
    assertThat(copy(codec, (Samples.Work) "abc"::length).get()).isEqualTo(3);
    assertThat(copy(codec, (Samples.Work) ArrayList::new).get()).isEqualTo(List.of());
    assertThat(copy(codec, List.of(inner, Samples.adding(4, 5))).get(1).get()).isEqualTo(9L);
  }

  @Test
  void aValueReturnsToItsOwnJvmWhenTheLoaderCannotSeeItsClass() {
    ObjectCodec blind = new ObjectCodec(List.of(), ClassLoader.getPlatformClassLoader(), 9);
    assertThat(copy(blind, new Holder(1))).isEqualTo(new Holder(1));
  }

  @Test
  void aRefusalSaysWhatToDo() {
    Runnable plain = () -> {};
    Map.of(
            new Box(1, null),
            "Muster.builder().register(Box.class)",
            plain,
            "(Runnable & Serializable)",
            new Object() {},
            "anonymous class",
            new Random(1),
            "muster.objects",
            new Ticket(1),
            "cannot travel")
        .forEach(
            (value, advice) ->
                assertThatIllegalArgumentException()
                    .isThrownBy(() -> strict().encode(List.of(new Holder(value)), Handles.NONE))
                    .withMessageContaining(advice));
  }

  @Test
  void aRegisteredClassTravelsFieldByFieldWithoutAConstructor() {
    Box copy = copy(strict(new Registration(Box.class, null)), new Box(4, List.of("a")));
    assertThat(copy.id).isEqualTo(4);
    assertThat(copy.content).isEqualTo(List.of("a"));
    assertThat(copy.scratch).isNull();
  }

  @Test
  void aSubclassOfAJdkCollectionArrivesWhole() {
    Names names = new Names();
    names.addAll(List.of("a", "b"));
    assertThat(copy(codec, names)).isEqualTo(names).isInstanceOf(Names.class);
    assertThat(copy(codec(new Registration(Names.class, new CollectionSerializer<Names>())), names))
        .isEqualTo(names);
  }

  @Test
  void aSerializerMayNestValuesInAStreamOfItsOwn() {
    ObjectCodec deflating =
        codec(new Registration(Box.class, new DeflateSerializer(new BoxSerializer())));
    List<String> content = Collections.nCopies(5000, "same");
    assertThat(deflating.encode(new Box(1, content), Handles.NONE)).hasSizeLessThan(1000);
    assertThat(copy(deflating, new Box(1, content)).content).isEqualTo(content);
  }

  @Test
  void handlesAreSwappedInEveryPosition() {
    Ticket ticket = new Ticket(1);
    for (BoxSerializer serializer : Arrays.asList(null, new BoxSerializer())) {
      ObjectCodec boxes = codec(new Registration(Box.class, serializer));
      Object[] sent = {
        ticket,
        new Holder(ticket),
        Set.of(ticket),
        new Handle[] {ticket},
        new Box(0, ticket),
        (Samples.Work) () -> ticket
      };
      Object[] got = (Object[]) boxes.decode(boxes.encode(sent, next), next);
      Ticket two = new Ticket(2);
      assertThat(got).startsWith(two, new Holder(two), Set.of(two), new Handle[] {two});
      assertThat(((Box) got[4]).content).isEqualTo(two);
      assertThat(((Samples.Work) got[5]).get()).isEqualTo(two);
    }
  }

  @Test
  void aRefusedHandleComesOutUnwrapped() {
    ObjectCodec boxes = codec(new Registration(Box.class, new BoxSerializer()));
    byte[] bytes = boxes.encode(new Holder(new Box(0, new Ticket(-1))), next);
    assertThatIllegalStateException()
        .isThrownBy(() -> boxes.decode(bytes, next))
        .withMessage("closed");
    assertThat(copy(boxes, new Box(3, null)).id).isEqualTo(3);
  }

  @Test
  void deepValuesNameTheSetting() {
    Object deep = null;
    for (int i = 0; i < 99_000; i++) {
      deep = new Holder(deep);
    }
    for (int limit : new int[] {500, 100_000}) {
      ObjectCodec limited =
          new ObjectCodec(List.of(new Registration(Box.class, null)), codec.classLoader(), limit);
      Object value = deep;
      assertThatIllegalArgumentException()
          .isThrownBy(() -> limited.encode(value, Handles.NONE))
          .withMessageContaining("muster.object-depth");
    }
    byte[] three = codec.encode(new Holder(new Holder(1)), Handles.NONE);
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> new ObjectCodec(List.of(), codec.classLoader(), 2).decode(three, Handles.NONE))
        .withMessageContaining("muster.object-depth");
  }

  @Test
  void manyThreadsShareOneCodec() throws Exception {
    ObjectCodec boxes = codec(new Registration(Box.class, new BoxSerializer()));
    List<Callable<Boolean>> work = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      Holder content = new Holder(i);
      work.add(() -> copy(boxes, new Box(0, content)).content.equals(content));
    }
    ExecutorService threads = Executors.newFixedThreadPool(24);
    try {
      for (Future<Boolean> same : threads.invokeAll(work)) {
        assertThat(same.get()).isTrue();
      }
    } finally {
      threads.shutdownNow();
    }
  }
}
