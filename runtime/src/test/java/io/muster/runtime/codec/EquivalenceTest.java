package io.muster.runtime.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Copies that are easy to get nearly right. */
@SuppressWarnings({"IdentityHashMapUsage", "JdkObsolete"})
class EquivalenceTest {
  private record Link(List<Object> next) {}

  private record Doubled(int amount) {
    Doubled {
      amount *= 2;
    }
  }

  private static final class Rule {
    static final Rule ONLY = new Rule();
  }

  private static final class Slot {
    static final Object EMPTY = new Object();
    final Object lock = new Object();
    final Object content = EMPTY;
    final Rule rule = Rule.ONLY;
  }

  private record Shouted(String text) {
    @Override
    public String text() {
      return text + "!";
    }
  }

  /** Its hash code needs a field that is set only after its neighbours are. */
  private static final class Vertex implements Comparable<Vertex> {
    final Collection<Vertex> adjacent;
    final List<Integer> position;

    Vertex(int position, Collection<Vertex> adjacent) {
      this.position = List.of(position);
      this.adjacent = adjacent;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Vertex vertex && Objects.equals(position, vertex.position);
    }

    @Override
    public int hashCode() {
      return Objects.hashCode(position);
    }

    @Override
    public int compareTo(Vertex other) {
      return Integer.compare(hashCode(), other.hashCode());
    }
  }

  private static final class Account {
    int balance = 5;

    final class Card {
      int spend() {
        return --balance;
      }
    }
  }

  private static final class Recent extends LinkedHashMap<Integer, Integer> {
    private final int limit;

    Recent(int limit) {
      super(4, 0.75f, true);
      this.limit = limit;
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<Integer, Integer> eldest) {
      return size() > limit;
    }
  }

  private static final class Tried extends ArrayList<Integer> {
    transient int writes;

    private void writeObject(ObjectOutputStream out) throws IOException {
      writes++;
      out.defaultWriteObject();
    }
  }

  private static final class Squares extends AbstractList<Integer> {
    private final int size;

    Squares(int size) {
      this.size = size;
    }

    @Override
    public Integer get(int index) {
      return index * index;
    }

    @Override
    public int size() {
      return size;
    }
  }

  @Test
  void aPatternKeepsTheScopeOfItsInlineFlags() {
    assertThat("XY").doesNotMatch(Copies.of(Pattern.compile("x(?i)y")));
    assertThat("Xy").matches(Copies.of(Pattern.compile("x(?-i)y", Pattern.CASE_INSENSITIVE)));
  }

  @Test
  void aSetKeepsTheConcurrencyOrIdentityOfItsMap() {
    Set<Integer> concurrent = Collections.newSetFromMap(new ConcurrentHashMap<>());
    Collections.addAll(concurrent, 4, 5, 6);
    Set<Integer> drained = Copies.of(concurrent);
    drained.forEach(drained::remove);
    assertThat(drained).isEmpty();

    Map<String, Integer> byIdentity = new IdentityHashMap<>();
    String first = "ab".repeat(2);
    byIdentity.put(first, 1);
    byIdentity.put("ab".repeat(2), 2);
    List<Object> copy = Copies.of(List.of(first, byIdentity, byIdentity.keySet()));
    assertThat(((Map<?, ?>) copy.get(1)).get(copy.get(0))).isEqualTo(1);
    assertThat((Set<?>) copy.get(2)).hasSize(2);
  }

  @Test
  void aWrapperKeepsTheComparatorBehindIt() {
    Map<String, Integer> headers =
        new TreeMap<>(Comparator.nullsLast(String.CASE_INSENSITIVE_ORDER));
    headers.put("Accept", 1);
    Map<String, Integer> copy = Copies.of(Collections.unmodifiableMap(headers));
    assertThat(copy.get("ACCEPT")).isEqualTo(1);
    assertThat(copy.get(null)).isNull();
  }

  @Test
  void aViewLeavesTheRestOfItsCollectionBehind() {
    Map<String, Thread> threads = Map.of("main", Thread.currentThread());
    for (Map<String, Thread> map :
        List.of(
            Collections.synchronizedMap(threads),
            new ConcurrentHashMap<>(threads),
            new TreeMap<>(threads))) {
      assertThat(Copies.of(map.keySet())).containsExactly("main");
    }
  }

  @Test
  void aViewStaysAttachedToItsBackingInEitherOrder() {
    Properties map = new Properties();
    for (int at = 0; at < 2; at++) {
      List<Object> value = new ArrayList<>(List.of(map));
      value.add(at, map.keySet());
      List<Object> copy = Copies.of(value);
      ((Properties) copy.get(1 - at)).setProperty("later", "");
      assertThat(copy.get(at)).isEqualTo(Set.of("later"));
    }
  }

  @Test
  void aViewStaysAttachedToABackingThatItsElementsLeadTo() {
    List<Link> all = new ArrayList<>();
    Link owner = new Link(new ArrayList<>());
    owner.next().add(all);
    Collections.addAll(all, owner, owner);
    List<Link> copy = Copies.of(all.subList(0, 1));
    List<?> backing = (List<?>) copy.get(0).next().get(0);
    copy.clear();
    assertThat(backing.size()).isEqualTo(1);
  }

  @Test
  void aViewThatCannotStayAttachedIsRefusedOnlyBesideItsBacking() {
    TreeSet<Integer> set = new TreeSet<>(Set.of(1, 2, 3));
    assertThat(Copies.of(List.of(set.headSet(3))).get(0)).containsExactly(1, 2);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Copies.of(new Link(List.of(set.headSet(3), set))))
        .withMessageContaining("would not stay attached")
        .withMessageEndingWith("[at Link.next[0]]");
  }

  @Test
  void aListBehindManyWrappersIsTriedOnceAndStaysShared() {
    Tried list = new Tried();
    List<List<Integer>> wrappers =
        IntStream.range(0, 100).mapToObj(i -> Collections.unmodifiableList(list)).toList();
    List<Object> copy = Copies.of(List.of(wrappers, list));
    assertThat(list.writes).isEqualTo(2);
    ((Tried) copy.get(1)).add(5);
    assertThat((List<?>) copy.get(0)).allMatch(List.of(5)::equals);
  }

  @Test
  void aMapFilledByMergeKeepsItsOrderAndItsClass() {
    Map<Integer, Integer> counts = new HashMap<>();
    IntStream.range(0, 13).forEach(i -> counts.merge(i * 5, 1, Integer::sum));
    assertThat(Copies.of(counts)).hasSameClassAs(counts).hasToString(counts.toString());
  }

  @Test
  void anUnmodifiableListTravelsEvenIfTheClassBehindItDoesNot() {
    ObjectCodec strict = new ObjectCodec(List.of(), List.of(), true, Copies.LOADER, 9);
    assertThat(Copies.of(strict, Collections.unmodifiableList(new Squares(3))))
        .containsExactly(0, 1, 4);
  }

  @Test
  void subclassesOfCollectionsKeepTheirFieldsAndTheirRules() {
    assertThat(Copies.of(new Squares(3))).isInstanceOf(Squares.class).containsExactly(0, 1, 4);
    Recent recent = new Recent(2);
    recent.put(1, 0);
    recent.put(2, 0);
    Recent copy = Copies.of(recent);
    assertThat(copy.get(1)).isZero();
    copy.put(3, 0);
    assertThat(copy.keySet()).containsExactly(1, 3);
  }

  @Test
  void propertiesKeepTheirDefaultsApart() {
    Properties defaults = new Properties();
    defaults.setProperty("colour", "red");
    Properties copy = Copies.of(new Properties(defaults));
    assertThat(copy).isEmpty();
    assertThat(copy.getProperty("colour")).isEqualTo("red");
  }

  @Test
  void aGeneratorGoesOnWhereItWas() {
    Random random = new Random(3);
    double unused = random.nextGaussian();
    Random copy = Copies.of(random);
    assertThat(List.of(copy.nextGaussian(), copy.nextDouble()))
        .containsExactly(random.nextGaussian(), random.nextDouble());
  }

  @Test
  void aRecordIsCopiedFromItsFieldsAndNotItsAccessors() {
    assertThat(Copies.of(new Shouted("a")).text()).isEqualTo("a!");
  }

  @Test
  void anInnerObjectBringsItsOuterObject() {
    Account account = new Account();
    List<Object> copy = Copies.of(List.of(account.new Card(), account));
    assertThat(((Account.Card) copy.get(0)).spend()).isEqualTo(4);
    assertThat(((Account) copy.get(1)).balance).isEqualTo(4);
    assertThat(account.balance).isEqualTo(5);
  }

  @Test
  void hashSetsOnACycleFindTheirElements() {
    Vertex copy = Copies.of(triangle(HashSet::new));
    assertThat(copy.adjacent).hasSize(2);
    for (Vertex other : copy.adjacent) {
      assertThat(other.adjacent.contains(copy)).isTrue();
      assertThat(other.adjacent).hasSize(2).anySatisfy(back -> assertThat(back).isSameAs(copy));
    }
  }

  @Test
  void aCycleThatCannotBeRebuiltIsRefusedAtTheSender() {
    Link link = new Link(new ArrayList<>());
    link.next().add(link);
    ObjectCodec codec = new ObjectCodec(List.of(), Copies.LOADER, 99);
    for (Object value :
        List.of(link, triangle(() -> new PriorityQueue<>(Comparator.reverseOrder())))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> codec.encode(value, Handles.NONE))
          .withMessageContaining("cycle");
    }
    List<Object> entered = Copies.of(link.next());
    assertThat(((Link) entered.get(0)).next() == entered).isTrue();
  }

  private static Vertex triangle(Supplier<Collection<Vertex>> empty) {
    List<Vertex> all = IntStream.range(0, 3).mapToObj(i -> new Vertex(9 - i, empty.get())).toList();
    for (Vertex vertex : all) {
      all.stream().filter(other -> !other.equals(vertex)).forEach(vertex.adjacent::add);
    }
    return all.get(0);
  }

  @Test
  void aMarkerOrASingletonArrivesAsItsConstantAndALockAsACopy() {
    Slot slot = new Slot();
    Slot copy = Copies.of(slot);
    assertThat(copy.content).isSameAs(Slot.EMPTY);
    assertThat(copy.rule).isSameAs(Rule.ONLY);
    assertThat(copy.lock).isNotNull().isNotSameAs(slot.lock);
  }

  @Test
  void aRecordWhoseConstructorWouldChangeItAgainIsRefused() {
    ObjectCodec codec = new ObjectCodec(List.of(), Copies.LOADER, 9);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> codec.encode(new Doubled(1), Handles.NONE))
        .withMessageContaining("would change 'amount'");
    assertThat(Copies.of(new Doubled(0)).amount()).isZero();
  }

  @Test
  void keysThatShareABucketKeepTheirOrderOrAreRefused() {
    Map<Long, Integer> subclass = new HashMap<>() {};
    for (Map<Long, Integer> map :
        List.<Map<Long, Integer>>of(
            new HashMap<>(), new ConcurrentHashMap<>(), new Hashtable<>())) {
      // Both halves alike make a hash code of zero.
      new Random(1).longs(40, 0, 1000).forEach(half -> map.put(half << 32 | half, 0));
      assertThat(Copies.of(map).keySet()).containsExactlyElementsOf(map.keySet());
      subclass.putAll(map);
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Copies.of(subclass))
        .withMessageContaining("share a bucket");
  }
}
