package mpi;

import io.muster.mpi.core.Cartesian;
import io.muster.mpi.core.Context;
import io.muster.mpi.core.Contexts;
import io.muster.mpi.core.DistributedGraph;
import io.muster.mpi.core.ErrorClass;
import io.muster.mpi.core.Graph;
import io.muster.mpi.core.MpiError;
import java.nio.Buffer;
import java.util.function.Function;

/** A communicator of one group. Its topology constructors never reorder the ranks. */
@SuppressWarnings("DoNotCallSuggester") // Programs that name a call that is left out must compile.
public class Intracomm extends Comm {
  private static final String NO_SPAWN =
      "start all ranks with muster run -n and split MPI.COMM_WORLD, or use Communicator.spawn through Bridge";

  Intracomm() {}

  @Override
  Intracomm blank() {
    return new Intracomm();
  }

  @Override
  public Intracomm clone() {
    return (Intracomm) super.clone();
  }

  @Override
  public Intracomm dup() throws MPIException {
    return (Intracomm) super.dup();
  }

  @Override
  public Intracomm iDup() throws MPIException {
    return (Intracomm) super.iDup();
  }

  @Override
  public Intracomm dupWithInfo(Info info) throws MPIException {
    return (Intracomm) super.dupWithInfo(info);
  }

  /**
   * Collective: returns a communicator of the members that gave the same colour, ordered by key.
   * The colour {@link MPI#UNDEFINED} makes the caller no member.
   */
  public final Intracomm split(int colour, int key) throws MPIException {
    if (colour < 0 && colour != MPI.UNDEFINED) {
      throw errors.raise(
          ErrorClass.ARG.error("a colour is 0 or more, or UNDEFINED, not %s", colour));
    }
    return construct(new Intracomm(), from -> Contexts.split(from, colour, key));
  }

  /** Collective: splits by host, for {@link #TYPE_SHARED}. {@link MPI#UNDEFINED} stays out. */
  public final Intracomm splitType(int kind, int key, Info info) throws MPIException {
    if (kind != TYPE_SHARED && kind != MPI.UNDEFINED) {
      throw errors.raise(
          ErrorClass.ARG.error("the type is TYPE_SHARED or UNDEFINED, not %s", kind));
    }
    Intracomm host = construct(new Intracomm(), Contexts::splitByHost);
    Intracomm ordered = host.split(kind, key);
    host.free();
    return ordered;
  }

  /** Collective: returns a communicator of a group. */
  public final Intracomm create(Group group) throws MPIException {
    return construct(new Intracomm(), from -> Contexts.create(from, Group.membersOf(group)));
  }

  /** Collective over the group alone: returns a communicator of it. */
  public final Intracomm createGroup(Group group, int tag) throws MPIException {
    return construct(
        new Intracomm(), from -> Contexts.createAmong(from, Group.membersOf(group), tag));
  }

  /** Collective: lays the first ranks out in a grid. */
  public final CartComm createCart(int[] sizes, boolean[] periodic, boolean reorder)
      throws MPIException {
    return construct(new CartComm(), from -> Contexts.layOut(from, new Cartesian(sizes, periodic)));
  }

  /** Collective: lays the first ranks out in a graph, which every member gives in full. */
  public final GraphComm createGraph(int[] index, int[] edges, boolean reorder)
      throws MPIException {
    return construct(new GraphComm(), from -> Contexts.layOut(from, new Graph(index, edges)));
  }

  /** Collective: makes a graph of the weighted edges that the members give, whoever's they are. */
  public final GraphComm createDistGraph(
      int[] sources, int[] degrees, int[] destinations, int[] weights, Info info, boolean reorder)
      throws MPIException {
    return distribute(
        from -> DistributedGraph.collect(from, sources, degrees, destinations, weights));
  }

  /** Collective: makes a graph of the edges that the members give, without weights. */
  public final GraphComm createDistGraph(
      int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder)
      throws MPIException {
    return distribute(from -> DistributedGraph.collect(from, sources, degrees, destinations, null));
  }

  /** Collective: makes a graph in which each member gives its own weighted edges. */
  public final GraphComm createDistGraphAdjacent(
      int[] sources,
      int[] sourceWeights,
      int[] destinations,
      int[] destinationWeights,
      Info info,
      boolean reorder)
      throws MPIException {
    return distribute(
        from ->
            DistributedGraph.adjacent(
                from, sources, sourceWeights, destinations, destinationWeights));
  }

  /** Collective: makes a graph in which each member gives its own edges, without weights. */
  public final GraphComm createDistGraphAdjacent(
      int[] sources, int[] destinations, Info info, boolean reorder) throws MPIException {
    return distribute(from -> DistributedGraph.adjacent(from, sources, null, destinations, null));
  }

  private GraphComm distribute(Function<Context, DistributedGraph> graph) throws MPIException {
    return construct(new GraphComm(), from -> Contexts.withTopology(from, graph.apply(from)));
  }

  /** Gives rank r the combination of the data of ranks 0 to r. */
  public final void scan(Object data, Object into, int count, Datatype type, Op op)
      throws MPIException {
    complete(
        () ->
            new IntraCalls(context(), true)
                .scan(Side.of(data, count, type), Side.of(into, count, type), op, false));
  }

  /** Starts {@link #scan(Object, Object, int, Datatype, Op)}. */
  public final Request iScan(Buffer data, Buffer into, int count, Datatype type, Op op)
      throws MPIException {
    return start(
        () ->
            new IntraCalls(context(), false)
                .scan(Side.of(data, count, type), Side.of(into, count, type), op, false));
  }

  /** Scans in place. */
  public final void scan(Object buffer, int count, Datatype type, Op op) throws MPIException {
    complete(
        () -> new IntraCalls(context(), true).scan(null, Side.of(buffer, count, type), op, false));
  }

  /** Starts {@link #scan(Object, int, Datatype, Op)}. */
  public final Request iScan(Buffer buffer, int count, Datatype type, Op op) throws MPIException {
    return start(
        () -> new IntraCalls(context(), false).scan(null, Side.of(buffer, count, type), op, false));
  }

  /** Gives rank r the combination of the data of ranks 0 to r - 1, and rank 0 nothing. */
  public final void exScan(Object data, Object into, int count, Datatype type, Op op)
      throws MPIException {
    complete(
        () ->
            new IntraCalls(context(), true)
                .scan(Side.of(data, count, type), Side.of(into, count, type), op, true));
  }

  /** Starts {@link #exScan(Object, Object, int, Datatype, Op)}. */
  public final Request iExScan(Buffer data, Buffer into, int count, Datatype type, Op op)
      throws MPIException {
    return start(
        () ->
            new IntraCalls(context(), false)
                .scan(Side.of(data, count, type), Side.of(into, count, type), op, true));
  }

  /** Scans in place, without each rank's own data. */
  public final void exScan(Object buffer, int count, Datatype type, Op op) throws MPIException {
    complete(
        () -> new IntraCalls(context(), true).scan(null, Side.of(buffer, count, type), op, true));
  }

  /** Starts {@link #exScan(Object, int, Datatype, Op)}. */
  public final Request iExScan(Buffer buffer, int count, Datatype type, Op op) throws MPIException {
    return start(
        () -> new IntraCalls(context(), false).scan(null, Side.of(buffer, count, type), op, true));
  }

  /** Returns the name of a new port, to which ranks of this job can connect. */
  public static String openPort() throws MPIException {
    return Errors.general().call(() -> Environment.ports().open());
  }

  /** Does the same as the form without hints. */
  public static String openPort(Info info) throws MPIException {
    return openPort();
  }

  /** Closes a port that this rank has opened. */
  public static void closePort(String port) throws MPIException {
    Errors.general().run(() -> Environment.ports().close(port));
  }

  /** Collective: waits until another group connects to a port that the root has opened. */
  public final Intercomm accept(String port, int root) throws MPIException {
    return construct(new Intercomm(), from -> Environment.ports().accept(from, port, root));
  }

  /** Does the same as the form without hints. */
  public final Intercomm accept(String port, Info info, int root) throws MPIException {
    return accept(port, root);
  }

  /** Collective: waits until another group accepts at the port that the root names. */
  public final Intercomm connect(String port, int root) throws MPIException {
    return construct(new Intercomm(), from -> Environment.ports().connect(from, port, root));
  }

  /** Does the same as the form without hints. */
  public final Intercomm connect(String port, Info info, int root) throws MPIException {
    return connect(port, root);
  }

  /** Lets the ranks of this job look a port up by a service's name. */
  public static void publishName(String service, String port) throws MPIException {
    Errors.general().run(() -> Environment.ports().publish(service, port));
  }

  /** Does the same as the form without hints. */
  public static void publishName(String service, Info info, String port) throws MPIException {
    publishName(service, port);
  }

  /** Withdraws a service's name. */
  public static void unpublishName(String service, String port) throws MPIException {
    Errors.general().run(() -> Environment.ports().unpublish(service, port));
  }

  /** Does the same as the form without hints. */
  public static void unpublishName(String service, Info info, String port) throws MPIException {
    unpublishName(service, port);
  }

  /** Returns the port that a rank of this job has published for a service. */
  public static String lookupName(String service) throws MPIException {
    return Errors.general().call(() -> Environment.ports().lookUp(service));
  }

  /** Does the same as the form without hints. */
  public static String lookupName(String service, Info info) throws MPIException {
    return lookupName(service);
  }

  /** Always fails, since every rank of a job runs the same program. */
  public final Intercomm spawn(
      String command, String[] arguments, int ranks, Info info, int root, int[] codes)
      throws MPIException {
    throw errors.raise(MpiError.leftOut("Intracomm.spawn", NO_SPAWN));
  }

  /** Always fails, as {@link #spawn} does. */
  public final Intercomm spawnMultiple(
      String[] commands, String[][] arguments, int[] ranks, Info[] info, int root, int[] codes)
      throws MPIException {
    throw errors.raise(MpiError.leftOut("Intracomm.spawnMultiple", NO_SPAWN));
  }
}
