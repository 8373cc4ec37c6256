//! ORC, Parquet and Arrow.

use std::io::BufWriter;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, Float64Array, ListArray, RecordBatch};
use arrow::buffer::OffsetBuffer;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use arrow::ipc::writer::StreamWriter;
use geo::{Coord, Geometry, LineString, Polygon};
use samovar_files::orc::{OrcOptions, OrcWriter};
use samovar_files::parquet::{ParquetOptions, ParquetWriter};
use samovar_files::sink::{Destination, RowFile};
use samovar_model::Result;
use samovar_model::names::Unique;
use samovar_step::source;
use samovar_storage::NewFile;

use super::{Attribute, Contents};
use crate::geometry::{self, GeometryType};
use crate::kind::Kind;
use crate::wkb;

/// A file whose columns are made from the rows' by a function.
struct Reshaped<F>(Box<dyn RowFile>, SchemaRef, F);

impl<F: Fn(&[ArrayRef]) -> Result<Vec<ArrayRef>>> RowFile for Reshaped<F> {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        self.0.write(source::batch(self.1.clone(), self.2(rows.columns())?, rows.num_rows())?)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.0.finish()
    }
}

fn field(attribute: &Attribute) -> Field {
    Field::new(&attribute.name, attribute.field.clone(), true)
}

/// Its name gives way to an attribute's.
fn id(name: &str, contents: &Contents) -> Field {
    Field::new(
        Unique::after(contents.attributes.iter().map(|attribute| attribute.name.as_str())).take(name),
        DataType::Utf8,
        true,
    )
}

pub fn parquet(contents: &Contents, to: Destination) -> Result<Box<dyn RowFile>> {
    let schema = Schema::new(Vec::from_iter(contents.attributes.iter().map(field).chain([id("__fid__", contents)])));
    let mut file = ParquetWriter::create(
        to,
        &schema,
        ParquetOptions { compression: Default::default(), for_hive: None, is_for_avro: false },
    )?;
    let geometries = contents.geometry.iter().map(|place| &contents.attributes[*place]).chain(&contents.attributes);
    let geometries = geometries.filter_map(|attribute| {
        if let Kind::Geometry(kind) = attribute.kind { Some((attribute.name.clone(), kind)) } else { None }
    });
    crate::store::footer(&geometries.collect()).into_iter().for_each(|(key, value)| file.note(key, value));
    Ok(Box::new(Reshaped(Box::new(file), schema.into(), |columns: &[ArrayRef]| {
        Ok([&columns[1..], &columns[..1]].concat())
    })))
}

struct ArrowFile(StreamWriter<BufWriter<NewFile>>, Destination);

impl RowFile for ArrowFile {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        self.0.write(&rows).map_err(|cause| self.1.failed(cause))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let (file, to) = (self.0.into_inner(), self.1);
        let file = file.map_err(|cause| to.failed(cause))?.into_inner().map_err(|cause| to.failed(cause))?;
        to.finish(file).map(drop).map_err(|cause| to.failed(cause))
    }
}

pub fn arrow(contents: &Contents, to: Destination) -> Result<Box<dyn RowFile>> {
    let marks = [("ARROW:extension:name", "geoarrow.wkb"), ("ARROW:extension:metadata", r#"{"crs":"OGC:CRS84"}"#)];
    let marked = |attribute: &Attribute| {
        let marks = marks.iter().filter(|_| matches!(attribute.kind, Kind::Geometry(_)));
        field(attribute).with_metadata(marks.map(|(key, value)| (key.to_string(), value.to_string())).collect())
    };
    let schema = Schema::new(Vec::from_iter(
        contents.has_id.then(|| id("id", contents)).into_iter().chain(contents.attributes.iter().map(marked)),
    ));
    let (file, first) = (
        StreamWriter::try_new_buffered(to.create()?, &schema).map_err(|cause| to.failed(cause))?,
        usize::from(!contents.has_id),
    );
    Ok(Box::new(Reshaped(Box::new(ArrowFile(file, to)), schema.into(), move |columns: &[ArrayRef]| {
        Ok(columns[first..].to_vec())
    })))
}

/// How many lists deep the coordinates of an attribute lie, if they can be told apart by that alone.
fn depth(attribute: &Attribute) -> Option<usize> {
    match attribute.kind {
        Kind::Geometry(GeometryType::Point) => Some(0),
        Kind::Geometry(GeometryType::LineString | GeometryType::MultiPoint) => Some(1),
        Kind::Geometry(GeometryType::Polygon | GeometryType::MultiLineString) => Some(2),
        Kind::Geometry(GeometryType::MultiPolygon) => Some(3),
        _ => None,
    }
}

/// All the coordinates of a column, and the lengths of its lists, from the innermost out.
#[derive(Default)]
struct Nesting(Vec<Coord>, [Vec<usize>; 3]);

impl Nesting {
    fn line(&mut self, line: &LineString) {
        self.0.extend(&line.0);
        self.1[0].push(line.0.len());
    }

    fn lines<'a>(&mut self, lines: impl Iterator<Item = &'a LineString>) {
        let count = lines.map(|line| self.line(line)).count();
        self.1[1].push(count);
    }

    fn polygons(&mut self, polygons: &[Polygon]) {
        polygons.iter().for_each(|polygon| self.lines(wkb::rings(polygon)));
        self.1[2].push(polygons.len());
    }
}

fn coordinates(array: &ArrayRef, depth: usize) -> Result<[ArrayRef; 2]> {
    let mut all = Nesting::default();
    for geometry in geometry::all(array) {
        match geometry? {
            Some(Geometry::Point(point)) => all.0.push(point.0),
            Some(Geometry::LineString(line)) => all.line(&line),
            Some(Geometry::MultiPoint(points)) => all.line(&points.into_iter().collect()),
            Some(Geometry::Polygon(polygon)) => all.lines(wkb::rings(&polygon)),
            Some(Geometry::MultiLineString(lines)) => all.lines(lines.iter()),
            Some(Geometry::MultiPolygon(polygons)) => all.polygons(&polygons.0),
            _ if depth == 0 => all.0.push(Coord::zero()),
            _ => all.1[depth - 1].push(0),
        }
    }
    let nulls = |level| array.nulls().filter(|_| level == depth).cloned();
    Ok([|coord: &Coord| coord.x, |coord: &Coord| coord.y].map(|part| {
        let values: ArrayRef = Arc::new(Float64Array::new(all.0.iter().map(part).collect(), nulls(0)));
        (0..depth).fold(values, |items, level| {
            let item = Field::new_list_field(items.data_type().clone(), true);
            Arc::new(ListArray::new(
                item.into(),
                OffsetBuffer::from_lengths(all.1[level].iter().copied()),
                items,
                nulls(level + 1),
            ))
        })
    }))
}

pub fn orc(contents: Arc<Contents>, to: Destination) -> Result<Box<dyn RowFile>> {
    let fields = |attribute: &Attribute| match depth(attribute) {
        Some(depth) => {
            let kind = (0..depth).fold(DataType::Float64, |item, _| DataType::new_list(item, true));
            ["x", "y"].map(|axis| Field::new(format!("{}_{axis}", attribute.name), kind.clone(), true)).into()
        }
        None => vec![field(attribute)],
    };
    let schema = Schema::new(Vec::from_iter(contents.attributes.iter().flat_map(fields).chain([id("id", &contents)])));
    samovar_step::rows::unique(schema.fields().iter().map(|field| field.name().as_str()))?;
    let file = OrcWriter::create(to, schema.fields(), OrcOptions::new(Default::default()))?;
    let reshape = move |columns: &[ArrayRef]| {
        let own = |(attribute, array): (_, &ArrayRef)| {
            depth(attribute).map_or(Ok(vec![array.clone()]), |depth| coordinates(array, depth).map(Vec::from))
        };
        Ok([
            contents.attributes.iter().zip(&columns[1..]).map(own).collect::<Result<Vec<_>>>()?.concat(),
            vec![columns[0].clone()],
        ]
        .concat())
    };
    Ok(Box::new(Reshaped(Box::new(file), schema.into(), reshape)))
}
