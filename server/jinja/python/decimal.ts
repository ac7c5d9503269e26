import { refuseMember, unsupported, valueError } from '../errors';
import { checkIntegerBits } from '../limits';
import { PyObject, type Value } from '../values';
import { fixedDigits, layOutDigits, parseSpecification, significantDigits } from './format-spec';
import { boundMethod, methodTable } from './functions';
import { absolute, floorDivide, powerOfTen, rescale, toScaled, type Scaled } from './numbers';
import { isNumeric } from './protocols';

/** The significant digits of Python's default context. */
const PRECISION = 28;
const DECIMAL_TEXT = /^([-+]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([-+]?\d+))?$/i;

/** Python's `decimal.Decimal`, which is what the numbers in a query's result are. It has no negative zero. */
export class Decimal extends PyObject {
  readonly typeName = 'Decimal';
  readonly digits: bigint;
  readonly exponent: number;
  /** NaN or an infinity, which can be printed and compared but not computed with. */
  private readonly special: number | undefined;

  constructor(source: string | bigint | Scaled) {
    super();
    const text = typeof source === 'object' ? `${source.digits}e${source.exponent}` : String(source);
    const [isFinite, sign, whole = '0', fraction = '', exponent = '0'] = DECIMAL_TEXT.exec(text) ?? [];
    if (!isFinite && !/^(NaN|[-+]?Infinity)$/.test(text))
      throw valueError(`'${text}' is not a decimal number`);
    this.special = isFinite ? undefined : Number(text);
    this.digits = BigInt(whole + fraction) * (sign === '-' ? -1n : 1n);
    this.exponent = Number(exponent) - fraction.length;
  }

  /** Undefined for NaN and the infinities. */
  toInteger(direction: 'down' | 'floor' | 'ceil'): bigint | undefined {
    if (this.special !== undefined) return undefined;
    if (this.exponent >= 0) return rescale(this, 0);
    const scale = powerOfTen(-this.exponent);
    if (direction === 'down') return this.digits / scale;
    return direction === 'floor' ? floorDivide(this.digits, scale) : -floorDivide(-this.digits, scale);
  }

  quantize(exponent: number): Decimal {
    return new Decimal({ digits: rescale(this.finite(), exponent), exponent });
  }

  normalize(): Decimal {
    return this.digits === 0n ? new Decimal(0n) : withoutZeros(rounded(this.finite()), Infinity);
  }

  override getAttr(name: string): Value | undefined {
    return boundMethod(METHODS, this, name) ?? refuseMember(this.typeName, UNWRITTEN, name);
  }

  override asNumber(): bigint | number {
    const integer = this.toInteger('floor');
    return integer !== undefined && integer === this.toInteger('ceil') ? integer : Number(this.str());
  }

  override truthy(): boolean {
    return this.digits !== 0n || this.special !== undefined;
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override compare(other: Value): number | undefined {
    const right = typeof other === 'number' ? fromFloat(other) : toDecimal(other);
    if (!right) return undefined;
    if (this.special !== undefined || right.special !== undefined) {
      return this.special === right.special ? 0 : (this.special ?? 0) - (right.special ?? 0);
    }
    const exponent = Math.min(this.exponent, right.exponent);
    return Math.sign(Number(rescale(this, exponent) - rescale(right, exponent)));
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (operator === 'neg' || operator === 'pos' || operator === 'abs') {
      const negates = operator === 'neg' || (operator === 'abs' && this.digits < 0n);
      return rounded({ digits: negates ? -this.digits : this.digits, exponent: this.finite().exponent });
    }
    const operand = toDecimal(other)?.finite();
    return (
      operand &&
      (reflected ? calculate(operator, operand, this.finite()) : calculate(operator, this.finite(), operand))
    );
  }

  override format(text: string): string {
    const specification = parseSpecification(text);
    const { type, precision } = specification;
    const size = { digits: absolute(this.finite().digits), exponent: this.exponent + (type === '%' ? 2 : 0) };
    let body: string;
    if (/[fF%]/.test(type))
      body = fixedDigits(size, precision ?? Math.max(0, -size.exponent)) + (type === '%' ? '%' : '');
    else if (/[eE]/.test(type))
      body = scientific(size, precision === undefined ? countDigits(size.digits) : precision + 1, type);
    else if (type === '' && precision === undefined) body = new Decimal(size).str();
    else throw unsupported(`the format '${text}' for a Decimal`);
    return layOutDigits(this.digits < 0n, body, specification);
  }

  override str(): string {
    if (this.special !== undefined) return String(this.special);
    const size = { digits: absolute(this.digits), exponent: this.exponent };
    const count = countDigits(size.digits);
    const isPlain = size.exponent <= 0 && size.exponent + count > -6;
    return (
      (this.digits < 0n ? '-' : '') +
      (isPlain ? fixedDigits(size, -size.exponent) : scientific(size, count, 'E'))
    );
  }

  override repr(): string {
    return `Decimal('${this.str()}')`;
  }

  private finite(): this {
    if (this.special !== undefined) throw unsupported(`arithmetic on ${this.repr()}`);
    return this;
  }
}

export function decimalFromText(text: string): Decimal {
  return new Decimal(text);
}

const UNWRITTEN = `adjusted as_integer_ratio as_tuple canonical compare compare_signal compare_total
  compare_total_mag conjugate copy_abs copy_negate copy_sign exp fma from_float imag is_canonical is_infinite
  is_normal is_qnan is_signed is_snan is_subnormal ln log10 logb logical_and logical_invert logical_or
  logical_xor max max_mag min min_mag next_minus next_plus next_toward number_class radix real remainder_near
  rotate same_quantum scaleb shift sqrt to_eng_string to_integral_exact`.split(/\s+/);

const METHODS = methodTable<Decimal>({
  'normalize()': (value) => value.normalize(),
  'quantize(exp)': (value, [model = null]) => {
    const exponent = toDecimal(model)?.exponent;
    if (exponent === undefined) throw valueError('quantize expects a Decimal or an int');
    return value.quantize(exponent);
  },
  'to_integral_value()': (value) => value.quantize(Math.max(0, value.exponent)),
  'to_integral()': (value) => value.quantize(Math.max(0, value.exponent)),
  'is_zero()': (value) => !value.truthy(),
  'is_nan()': (value) => Number.isNaN(value.asNumber()),
  'is_finite()': (value) => value.toInteger('down') !== undefined,
});

/** Python refuses to mix floats and decimals in arithmetic. */
function toDecimal(value: Value): Decimal | undefined {
  if (value instanceof Decimal) return value;
  return isNumeric(value) && typeof value !== 'number' ? new Decimal(BigInt(value)) : undefined;
}

function fromFloat(value: number): Decimal {
  if (!Number.isFinite(value)) return new Decimal(String(value));
  const { digits, exponent } = toScaled(value);
  return new Decimal({ digits: value < 0 ? -digits : digits, exponent });
}

function countDigits(digits: bigint): number {
  return absolute(digits).toString().length;
}

function scientific(size: Scaled, count: number, letter: string): string {
  const { digits, power: first } = significantDigits(size, count);
  const power = size.digits === 0n ? size.exponent + count - 1 : first;
  return `${digits.charAt(0)}${count > 1 ? '.' : ''}${digits.slice(1)}${letter}${power < 0 ? '' : '+'}${power}`;
}

function rounded(number: Scaled): Decimal {
  const excess = countDigits(number.digits) - PRECISION;
  if (excess <= 0) return new Decimal(number);
  const exponent = number.exponent + excess;
  return rounded({ digits: rescale(number, exponent), exponent });
}

function withoutZeros({ digits, exponent }: Scaled, highestExponent: number): Decimal {
  for (; exponent < highestExponent && digits % 10n === 0n; exponent++) digits /= 10n;
  return new Decimal({ digits, exponent });
}

function calculate(operator: string, left: Decimal, right: Decimal): Decimal {
  if (operator === '*')
    return rounded({ digits: left.digits * right.digits, exponent: left.exponent + right.exponent });
  if (operator === '**') return raise(left, right.asNumber());
  const exponent = Math.min(left.exponent, right.exponent);
  const first = rescale(left, exponent);
  const second = rescale(right, exponent);
  if (operator === '+' || operator === '-')
    return rounded({ digits: operator === '+' ? first + second : first - second, exponent });
  if (second === 0n) throw valueError('division by zero');
  if (operator === '/') return divide(left, right);
  return operator === '//' ? new Decimal(first / second) : rounded({ digits: first % second, exponent });
}

function divide(left: Scaled, right: Scaled): Decimal {
  const idealExponent = left.exponent - right.exponent;
  const shift = PRECISION + countDigits(right.digits) + 1;
  const dividend = left.digits * powerOfTen(shift);
  const digits = dividend / right.digits;
  if (dividend % right.digits === 0n)
    return rounded(withoutZeros({ digits, exponent: idealExponent - shift }, idealExponent));
  // A last digit of 1 stands for the remainder, so that no tie is seen where there is none.
  return rounded({ digits: digits * 10n + (digits < 0n ? -1n : 1n), exponent: idealExponent - shift - 1 });
}

function raise(base: Scaled, times: bigint | number): Decimal {
  if (typeof times === 'number') throw unsupported('a Decimal raised to a fraction');
  const count = Number(absolute(times));
  checkIntegerBits(countDigits(base.digits) * count * Math.log2(10));
  const power = new Decimal({ digits: base.digits ** BigInt(count), exponent: base.exponent * count });
  return times < 0n ? calculate('/', new Decimal(1n), power) : rounded(power);
}
