import { refuseMember, typeError, valueError } from '../errors';
import { Builtin, type Bound } from '../python/functions';
import { absolute, divideIntegers, divideRounding, floorDivide, toBinaryFraction } from '../python/numbers';
import { isNumeric, typeName } from '../python/protocols';
import { PyObject, type Value } from '../values';
import { DAY, padded, remainder, SECOND } from './calendar';

export const TIMEDELTA_UNITS = {
  days: DAY,
  seconds: SECOND,
  microseconds: 1n,
  milliseconds: 1000n,
  minutes: 60n * SECOND,
  hours: 3600n * SECOND,
  weeks: 7n * DAY,
};

/** Any float is a whole number of these parts of one. */
const FLOAT_BITS = 1074n;

export class TimeDelta extends PyObject {
  readonly typeName = 'datetime.timedelta';
  private readonly parts: Map<string, bigint>;

  constructor(readonly microseconds: bigint) {
    super();
    const days = floorDivide(microseconds, DAY);
    if (absolute(days) > 999_999_999n) throw valueError(`days=${days}; must have magnitude <= 999999999`);
    this.parts = new Map([
      ['days', days],
      ['seconds', remainder(microseconds, DAY) / SECOND],
      ['microseconds', remainder(microseconds, SECOND)],
    ]);
  }

  /** The amounts are in the order of `TIMEDELTA_UNITS`. */
  static of(amounts: Bound): TimeDelta {
    const total = Object.values(TIMEDELTA_UNITS).reduce((sum, unit, index) => {
      const amount = amounts[index];
      return amount === undefined ? sum : sum + unit * exactly(amount);
    }, 0n);
    return new TimeDelta(divideRounding(total, 1n << FLOAT_BITS));
  }

  override getAttr(name: string): Value | undefined {
    if (name === 'total_seconds') return new Builtin(name, () => divideIntegers(this.microseconds, SECOND));
    return this.parts.get(name) ?? refuseMember(this.typeName, ['min', 'max', 'resolution'], name);
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    const own = this.microseconds;
    if (operator === 'neg' || operator === 'pos') return new TimeDelta(operator === 'neg' ? -own : own);
    if (operator === 'abs') return new TimeDelta(absolute(own));
    if (operator === '*' && isNumeric(other))
      return new TimeDelta(divideRounding(own * exactly(other), 1n << FLOAT_BITS));
    if (reflected) return undefined;
    if (other instanceof TimeDelta) return combine(operator, own, other.microseconds);
    if (operator === '//' && typeof other === 'bigint')
      return new TimeDelta(floorDivide(own, divisor(other)));
    if (operator !== '/' || !isNumeric(other)) return undefined;
    const by = divisor(exactly(other));
    return new TimeDelta(divideRounding((by < 0n ? -own : own) << FLOAT_BITS, absolute(by)));
  }

  override truthy(): boolean {
    return this.microseconds !== 0n;
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override compare(other: Value): number | undefined {
    return other instanceof TimeDelta ? Number(this.microseconds - other.microseconds) : undefined;
  }

  override hashKey(): string {
    return this.repr();
  }

  override str(): string {
    const [days = 0n, seconds = 0n, fraction = 0n] = this.parts.values();
    const clock = `${seconds / 3600n}:${padded((seconds / 60n) % 60n)}:${padded(seconds % 60n)}`;
    const prefix = days === 0n ? '' : `${days} day${absolute(days) === 1n ? '' : 's'}, `;
    return prefix + clock + (fraction === 0n ? '' : `.${padded(fraction, 6)}`);
  }

  override repr(): string {
    const parts = [...this.parts]
      .filter(([, amount]) => amount !== 0n)
      .map(([name, amount]) => `${name}=${amount}`);
    return `datetime.timedelta(${parts.join(', ') || '0'})`;
  }
}

function exactly(amount: Value): bigint {
  if (!isNumeric(amount)) throw typeError(`unsupported type for a timedelta: ${typeName(amount)}`);
  if (typeof amount !== 'number') return BigInt(amount) << FLOAT_BITS;
  const { numerator, shift } = toBinaryFraction(amount);
  return numerator << (FLOAT_BITS - BigInt(shift));
}

function divisor(value: bigint): bigint {
  if (value === 0n) throw valueError('division by zero');
  return value;
}

function combine(operator: string, left: bigint, right: bigint): Value | undefined {
  if (operator === '+' || operator === '-')
    return new TimeDelta(operator === '+' ? left + right : left - right);
  if (operator === '/') return divideIntegers(left, divisor(right));
  if (operator === '//') return floorDivide(left, divisor(right));
  return operator === '%' ? new TimeDelta(remainder(left, divisor(right))) : undefined;
}
