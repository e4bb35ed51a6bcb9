//! Seeded input files, each made from its name.
//!
//! `100x30.csv` has 100 rows of 30 columns and `y`, and `100.csv` has `y` alone. `-factors` and
//! `-weights` add such columns, `.json` is the model selected on the CSV file, and
//! `100-best_lower.csv` asks for that bound 100 times.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use nalgebra::{DMatrix, DMatrixView};
use npyz::WriterBuilder;
use parquet::basic::Compression;
use parquet::data_type::DoubleType;
use parquet::file::{properties::WriterProperties, writer::SerializedFileWriter};
use sparsebound::data::{Dataset, Schema};
use sparsebound::generate::*;
use sparsebound::report::{Cell, CsvWriter};
use sparsebound::select::select;
use zip::write::{SimpleFileOptions, ZipWriter};

const SEED: u64 = 77;

/// Makes the file in the working directory, unless it is there.
pub(crate) fn make(name: &str) -> Result<()> {
    if Path::new(name).exists() {
        return Ok(());
    }
    let (stem, extension) = name.split_once('.').context("a file needs an extension")?;
    let (shape, variant) = stem.split_once('-').unwrap_or((stem, ""));
    let (rows, columns) = shape.split_once('x').unwrap_or((shape, "0"));
    let (rows, columns) = (rows.parse()?, columns.parse()?);
    let table = || draw(rows, columns);
    let csv = || {
        let name = format!("{stem}.csv");
        make(&name).and_then(|()| Ok(File::open(name)?))
    };
    let mut out = BufWriter::new(File::create(name)?);
    match extension {
        "csv" if columns == 0 && !variant.is_empty() => write_requests(variant, rows, &mut out)?,
        "csv" => write_csv(&table()?, variant, &mut out)?,
        "csv.gz" => {
            let mut gzip = flate2::write::GzEncoder::new(&mut out, flate2::Compression::new(2));
            io::copy(&mut csv()?, &mut gzip)?;
            gzip.finish()?;
        }
        "json" => {
            let data = Dataset::read(csv()?, &Schema::new("y"))?;
            select(&data, &Default::default())?.model.write(&mut out)?;
        }
        "npy" => write_npy(table()?.as_view(), &mut out)?,
        "npz" => {
            let (table, mut zip) = (table()?, ZipWriter::new(&mut out));
            for (name, first, count) in [("X.npy", 0, columns), ("y.npy", columns, 1)] {
                let stored = zip::CompressionMethod::Stored;
                zip.start_file(name, SimpleFileOptions::default().compression_method(stored))?;
                write_npy(table.columns(first, count), &mut zip)?;
            }
            zip.finish()?;
        }
        "parquet" => write_parquet(&table()?, &mut out)?,
        "xlsx" => write_xlsx(&table()?, ZipWriter::new(&mut out))?,
        _ => bail!("there is no way to make {name}"),
    }
    Ok(out.flush()?)
}

/// Five signals among AR(1) columns, with `y` last; or with no columns, means of which 1% are 4.
fn draw(rows: usize, columns: usize) -> Result<DMatrix<f64>> {
    let (p, s, a) = if columns == 0 { (rows, rows / 100, 4.0) } else { (columns, 5, 0.5) };
    let (p, s, pattern) = (p as u64, s as u64, Pattern::Constant);
    let regression = Regression { design: Design::Ar1, rho: Some(0.5), ..Regression::new(rows) };
    let recipe = Recipe {
        regression: (columns > 0).then_some(regression),
        placement: Some(Placement::Even),
        seed: SEED,
        ..Recipe::new(Coefficients::Sparse { p, s, a, pattern })
    };
    let values = match generate(&recipe)? {
        Generated::Means(sample) => sample.y,
        Generated::Regression(sample) => [sample.x.as_slice(), &sample.y].concat(),
    };
    // Six decimals, as measurements have, and the same numbers in every format.
    Ok(DMatrix::from_vec(rows, columns + 1, values).map(|value| (value * 1e6).round() / 1e6))
}

fn names(table: &DMatrix<f64>) -> impl Iterator<Item = String> {
    (1..table.ncols()).map(|column| format!("x{column}")).chain(["y".into()])
}

fn write_csv(table: &DMatrix<f64>, variant: &str, out: &mut impl Write) -> Result<()> {
    let factors = if variant == "factors" { 6 } else { 0 };
    let weights = (variant == "weights").then(|| "w".to_owned());
    let mut csv = CsvWriter::new(out, names(table).chain(weights.clone()))?;
    for (place, row) in table.row_iter().enumerate() {
        let cells = row.iter().enumerate().map(|(column, &value)| match column < factors {
            true => format!("level {}", (value + 2.5).clamp(0.0, 4.0) as u8).into(),
            false => value.into(),
        });
        csv.write_row(cells.chain(weights.as_ref().map(|_| Cell::from(1 + place % 3))))?;
    }
    Ok(csv.finish()?)
}

fn write_requests(quantity: &str, rows: usize, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "quantity,p,s,a,sigma,q")?;
    (0..rows).try_for_each(|row| writeln!(out, "{quantity},1000000,{},4,1,2.5", 1000 + row))
}

/// Row after row, which is NumPy's default.
fn write_npy(array: DMatrixView<f64>, out: impl Write) -> io::Result<()> {
    let shape = [array.nrows() as u64, array.ncols() as u64];
    let shape = if array.ncols() == 1 { &shape[..1] } else { &shape };
    let options = npyz::WriteOptions::<f64>::new().default_dtype().shape(shape);
    let mut npy = options.writer(BufWriter::new(out)).begin_nd()?;
    npy.extend(array.transpose().iter().copied())?;
    npy.finish()
}

fn write_parquet(table: &DMatrix<f64>, out: impl Write + Send) -> Result<()> {
    let fields: String = names(table).map(|name| format!("optional double {name};")).collect();
    let schema = parquet::schema::parser::parse_message_type(&format!("message m {{{fields}}}"))?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut file = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))?;
    let (mut group, present) = (file.next_row_group()?, vec![1; table.nrows()]);
    for values in table.as_slice().chunks(table.nrows()) {
        let mut column = group.next_column()?.context("the schema lacks a column")?;
        column.typed::<DoubleType>().write_batch(values, Some(&present), None)?;
        column.close()?;
    }
    group.close()?;
    file.close()?;
    Ok(())
}

fn write_xlsx(table: &DMatrix<f64>, mut zip: ZipWriter<impl Write + io::Seek>) -> Result<()> {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind, target| {
        let link = format!(r#"<Relationship Id="r1" Type="{OFFICE}/{kind}" Target="{target}"/>"#);
        format!("<Relationships>{link}</Relationships>")
    };
    let text = |name| format!(r#"<c t="inlineStr"><is><t>{name}</t></is></c>"#);
    let mut rows = format!("<row>{}</row>", String::from_iter(names(table).map(text)));
    for row in table.row_iter() {
        let cells = String::from_iter(row.iter().map(|value| format!("<c><v>{value}</v></c>")));
        rows.extend(["<row>", &cells, "</row>"]);
    }
    let sheets = r#"<sheets><sheet name="Data" sheetId="1" r:id="r1"/></sheets>"#;
    for (name, xml) in [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{OFFICE}">{sheets}</workbook>"#)),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml")),
        (
            "xl/worksheets/sheet1.xml",
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ),
    ] {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(2)))?;
        zip.write_all(xml.as_bytes())?;
    }
    zip.finish()?;
    Ok(())
}
