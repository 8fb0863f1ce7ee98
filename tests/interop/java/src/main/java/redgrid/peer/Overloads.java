package redgrid.peer;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Picks the method or constructor that fits some arguments best, much as the compiler would. */
final class Overloads {
  /** A constant of whichever enum the parameter wants. */
  record EnumConstant(String name) {}

  /** How well an argument fits a parameter, best first. */
  private enum Fit {
    EXACT,
    WIDENED,
    SUBTYPE,
    CONVERTED,
    ANY_OBJECT
  }

  private record Argument(Object value, Fit fit) {}

  private record Match(Executable overload, Object[] arguments, int cost) {}

  private static final int VARARGS_COST = 100;

  private Overloads() {}

  /** Calls a method of an object, or a static method if the target is a class. */
  static Object invoke(Object target, String name, List<Object> arguments)
      throws ReflectiveOperationException {
    Class<?> type = target instanceof Class<?> named ? named : target.getClass();
    // The JDK's hidden classes can be called only through their public supertypes.
    Stream<Method> methods =
        withSupertypes(type)
            .flatMap(each -> Stream.of(each.getMethods()))
            .filter(method -> method.getName().equals(name))
            .filter(method -> Modifier.isStatic(method.getModifiers()) == (target == type))
            .filter(Method::trySetAccessible);
    Match match = best(type.getName() + "." + name, methods, arguments);
    return ((Method) match.overload).invoke(target, match.arguments);
  }

  static Object construct(Class<?> type, List<Object> arguments)
      throws ReflectiveOperationException {
    Match match = best("new " + type.getName(), Stream.of(type.getConstructors()), arguments);
    return ((Constructor<?>) match.overload).newInstance(match.arguments);
  }

  private static Stream<Class<?>> withSupertypes(Class<?> type) {
    Stream<Class<?>> parents =
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
    return Stream.concat(Stream.of(type), parents.flatMap(Overloads::withSupertypes)).distinct();
  }

  private static Match best(String name, Stream<? extends Executable> overloads, List<Object> given)
      throws NoSuchMethodException {
    List<Match> matches =
        overloads
            .flatMap(overload -> Stream.ofNullable(match(overload, given)))
            .sorted(Comparator.comparingInt(Match::cost))
            .toList();
    List<Match> cheapest = matches.stream().filter(m -> m.cost == matches.get(0).cost).toList();
    for (Match match : cheapest) {
      if (cheapest.stream().allMatch(other -> isAsSpecific(match.overload, other.overload))) {
        return match;
      }
    }
    List<String> types =
        given.stream().map(a -> a == null ? "null" : a.getClass().getSimpleName()).toList();
    throw new NoSuchMethodException(
        (matches.isEmpty() ? "no " : "more than one ") + name + " takes " + types);
  }

  private static boolean isAsSpecific(Executable one, Executable other) {
    Class<?>[] ours = one.getParameterTypes();
    Class<?>[] theirs = other.getParameterTypes();
    return ours.length == theirs.length
        && IntStream.range(0, ours.length).allMatch(i -> theirs[i].isAssignableFrom(ours[i]));
  }

  /** The arguments as the overload wants them, or null if it cannot take them. */
  private static Match match(Executable overload, List<Object> given) {
    Class<?>[] parameters = overload.getParameterTypes();
    int fixed = overload.isVarArgs() ? parameters.length - 1 : parameters.length;
    if (given.size() < fixed || given.size() > fixed && !overload.isVarArgs()) {
      return null;
    }
    Object[] arguments = new Object[parameters.length];
    int cost = 0;
    if (overload.isVarArgs()) {
      arguments[fixed] = Array.newInstance(parameters[fixed].componentType(), given.size() - fixed);
      cost = VARARGS_COST;
    }
    for (int i = 0; i < given.size(); i++) {
      Class<?> parameter = i < fixed ? parameters[i] : parameters[fixed].componentType();
      Argument argument = adapt(given.get(i), parameter);
      if (argument == null) {
        return null;
      }
      cost += argument.fit.ordinal();
      if (i < fixed) {
        arguments[i] = argument.value;
      } else {
        Array.set(arguments[fixed], i - fixed, argument.value);
      }
    }
    return new Match(overload, arguments, cost);
  }

  private static Argument adapt(Object value, Class<?> parameter) {
    if (value == null) {
      return parameter.isPrimitive() ? null : new Argument(null, Fit.SUBTYPE);
    }
    if (value instanceof EnumConstant constant) {
      return adaptEnum(constant.name, parameter);
    }
    Class<?> boxed = MethodType.methodType(parameter).wrap().returnType();
    if (boxed == value.getClass()) {
      return new Argument(value, Fit.EXACT);
    }
    if (boxed == Long.class && value instanceof Integer number) {
      return new Argument(number.longValue(), Fit.WIDENED);
    }
    if (parameter.isInstance(value)) {
      return new Argument(value, parameter == Object.class ? Fit.ANY_OBJECT : Fit.SUBTYPE);
    }
    if (parameter == Set.class && value instanceof ArrayList<?> list) {
      return new Argument(new LinkedHashSet<>(list), Fit.CONVERTED);
    }
    return null;
  }

  private static Argument adaptEnum(String name, Class<?> parameter) {
    return Stream.ofNullable(parameter.getEnumConstants())
        .flatMap(Arrays::stream)
        .filter(constant -> ((Enum<?>) constant).name().equals(name))
        .map(constant -> new Argument(constant, Fit.EXACT))
        .findFirst()
        .orElse(null);
  }
}
